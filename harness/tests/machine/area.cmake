target_compile_options(test_machine PRIVATE -O2)  # The brute force needs it.
