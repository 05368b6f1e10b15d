//! OpenVM's own suite for back ends, on whole proofs.

openvm_backend_tests::backend_test_suite!(quern_openvm::QuernEngine);
