/* Storage for waiting gates. */
#include "workloads/sim/plan/queue.h"

#include "support/error.h"

#include <stdlib.h>

static quern_status grow(void **array, size_t *capacity, size_t need, size_t element_bytes) {
    if (need <= *capacity)
        return QUERN_OK;
    const size_t larger = need + need / 2;
    void *grown = realloc(*array, larger * element_bytes);
    if (!grown)
        return qn_fail_host_memory();
    *array = grown;
    *capacity = larger;
    return QUERN_OK;
}

quern_status qn_queue_reserve(struct qn_queue *queue, size_t gates) {
    QN_TRY(grow((void **)&queue->gates, &queue->capacity, queue->count + gates, sizeof *queue->gates));
    return grow((void **)&queue->numbers, &queue->number_capacity,
                queue->number_count + QN_MOST_NUMBERS * gates, sizeof *queue->numbers);
}

void qn_queue_push(struct qn_queue *queue, enum qn_gate_kind kind, uint64_t targets,
                   struct qn_condition condition, const qn_complex *numbers) {
    static const uint8_t counts[] = {
        [QN_GATE_TERM] = 1, [QN_GATE_ROTATE] = 2, [QN_GATE_MATRIX1] = 4, [QN_GATE_MATRIX2] = QN_MOST_NUMBERS};
    queue->gates[queue->count++] =
        (struct qn_gate){targets, condition.mask, condition.want, (uint32_t)queue->number_count, kind, false};
    for (size_t i = 0; i < counts[kind]; i++)
        queue->numbers[queue->number_count++] = numbers[i];
}

void qn_queue_drop_done(struct qn_queue *queue, size_t window) {
    size_t kept = queue->head + window;
    for (size_t i = queue->head + window; i-- > queue->head;)
        if (!queue->gates[i].done)
            queue->gates[--kept] = queue->gates[i];
    queue->head = kept;
    if (queue->head == queue->count)
        qn_queue_clear(queue);
}

void qn_queue_clear(struct qn_queue *queue) {
    queue->head = queue->count = queue->number_count = 0;
}

void qn_queue_free(struct qn_queue *queue) {
    free(queue->gates);
    free(queue->numbers);
}
