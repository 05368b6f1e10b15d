target_link_options(test_qasm_allocations PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
target_link_options(test_qasm_resources PRIVATE LINKER:--wrap=qn_host_admit)
