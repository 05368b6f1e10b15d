add_test(NAME circle_poseidon252_constants
         COMMAND sh -c "\"$0\" poseidon252_constants.py | cmp - poseidon252_constants.inc" ${Python3_EXECUTABLE}
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/workloads/circle)
