/* Loads a code object, which is an ELF shared library. */
#include "tests/backends/amd/module.h"

#include "tests/backends/amd/decode.h"
#include "tests/backends/amd/memory.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>

enum { ABSOLUTE_64 = 3, RELATIVE_64 = 13 }; /* the relocations that a linked code object can have */

static const void *at(const Elf64_Ehdr *elf, u64 offset) {
    return (const u8 *)elf + offset;
}

static u32 adler32(const u8 *bytes, size_t count) {
    u64 low = 1, high = 0;
    for (size_t k = 0; k < count; k++) {
        low += bytes[k];
        high += low;
    }
    return (u32)(high % 65521 << 16 | low % 65521);
}

static void load_segments(struct module *module, const Elf64_Ehdr *elf) {
    const Elf64_Phdr *segments = at(elf, elf->e_phoff), *end = segments + elf->e_phnum;
    for (const Elf64_Phdr *s = segments; s < end; s++)
        module->bytes = MAX(module->bytes, s->p_vaddr + s->p_memsz);
    module->memory = allocate(module->bytes);
    for (const Elf64_Phdr *s = segments; s < end; s++)
        if (s->p_type == PT_LOAD)
            memcpy(module->memory + s->p_vaddr, at(elf, s->p_offset), s->p_filesz);
}

static void relocate(struct module *module, const Elf64_Rela *relocations, size_t count,
                     const Elf64_Sym *symbols) {
    for (const Elf64_Rela *r = relocations; r < relocations + count; r++) {
        const unsigned type = ELF64_R_TYPE(r->r_info);
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(r->r_info)];
        if (type != RELATIVE_64 && (type != ABSOLUTE_64 || symbol->st_shndx == SHN_UNDEF))
            stop("a code object has an undefined symbol, or an unknown relocation (%u)", type);
        const u64 value = (u64)module->memory + symbol->st_value + (u64)r->r_addend;
        memcpy(module->memory + r->r_offset, &value, sizeof value);
    }
}

static void find_kernels(struct module *module, const Elf64_Sym *symbols, size_t count, const char *names) {
    module->kernels = allocate(count * sizeof *module->kernels);
    for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
        const char *name = names + symbol->st_name, *suffix = strrchr(name, '.');
        if (suffix && strcmp(suffix, ".kd") == 0)
            module->kernels[module->kernel_count++] =
                (struct kernel){.name = strndup(name, (size_t)(suffix - name)),
                                .module = module,
                                .descriptor = (const void *)(module->memory + symbol->st_value)};
    }
}

struct module *module_load(const void *image) {
    const Elf64_Ehdr *elf = image;
    if (memcmp(image, ELFMAG, SELFMAG) != 0 || elf->e_machine != EM_AMDGPU)
        return NULL;
    const size_t image_bytes = elf->e_shoff + (size_t)elf->e_shnum * elf->e_shentsize;
    char triple[NAME_BYTES]; /* as the metadata has it */
    snprintf(triple, sizeof triple, "amdhsa--%s", target_name());
    if (!memmem(image, image_bytes, triple, strlen(triple)))
        return NULL;

    struct module *module = allocate(sizeof *module);
    module->checksum = adler32(image, image_bytes);
    load_segments(module, elf);
    module->decoded = allocate(module->bytes / 4 * sizeof(struct instruction *));
    const Elf64_Shdr *sections = at(elf, elf->e_shoff);
    for (const Elf64_Shdr *s = sections; s < sections + elf->e_shnum; s++) {
        const void *contents = at(elf, s->sh_offset), *linked = at(elf, sections[s->sh_link].sh_offset);
        if (s->sh_type == SHT_DYNSYM && !module->kernels)
            find_kernels(module, contents, s->sh_size / sizeof(Elf64_Sym), linked);
        if (s->sh_type == SHT_RELA && s->sh_flags & SHF_ALLOC)
            relocate(module, contents, s->sh_size / sizeof(Elf64_Rela), linked);
    }
    memory_add(module->memory, module->bytes);
    return module;
}

void module_unload(struct module *module) {
    memory_remove(module->memory);
    for (size_t k = 0; k < module->bytes / 4; k++)
        free_instruction(module->decoded[k]);
    for (size_t k = 0; k < module->kernel_count; k++)
        free(module->kernels[k].name);
    free((void *)module->decoded);
    free(module->kernels);
    free(module->memory);
    free(module);
}
