target_link_options(test_sim_shared PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
