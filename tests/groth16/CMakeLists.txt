# The tests choose the blinders.
target_link_options(test_groth16_prover PRIVATE LINKER:--wrap=getentropy)
target_link_libraries(test_groth16_prover PRIVATE quern_synthetic quern_core)

target_link_options(test_groth16_files PRIVATE LINKER:--wrap=malloc,--wrap=calloc)

# With the library's own source, so that the test runs in every build.
target_sources(test_groth16_rapidsnark PRIVATE ${PROJECT_SOURCE_DIR}/bindings/rapidsnark/prover.c)
