/* What the bindings of Groth16 and fflonk share. Python holds a proof as the bytes of its struct, and field
 * elements as integers of 32 bytes, the lowest first. */
#ifndef QN_PYTHON_SNARKJS_H
#define QN_PYTHON_SNARKJS_H

#include "bindings/python/native/native.h"
#include "quern/formats.h"

#define AS_BYTES(value) (const char *)&(value), (Py_ssize_t)sizeof(value)

enum { QN_ELEMENT_BYTES = 32 };

/* A converter for "O&". Bytes are a path, and a memoryview, which is contiguous, has the contents. None is
 * all zeros. */
int qn_to_input(PyObject *file, quern_input *input);

/* Copies a struct, or an array of them, out of bytes. */
int qn_unpack(PyObject *bytes, void *to, size_t size);

/* Room for so many field elements; or NULL, with an exception. Free it. */
void *qn_allocate_elements(size_t count);

/* Frees those, which may be NULL, and gives their bytes. */
PyObject *qn_from_elements(bool ok, void *elements, size_t count);

/* Likewise, in a tuple after a proof's bytes. */
PyObject *qn_from_proof(bool ok, const char *proof, Py_ssize_t bytes, void *publics, size_t count);

/* Releases the two, and gives them as a tuple. NULL is empty. */
PyObject *qn_from_texts(bool ok, char *text, char *public_text);

#endif
