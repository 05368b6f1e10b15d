//! The stand-in for `openvm-cuda-backend`'s reduction. These tests need an NVIDIA card.

use openvm_cuda_backend::BabyBearPoseidon2GpuEngine;
use openvm_stark_backend::test_utils::{test_system_params_small, MixtureFixture, TestFixture};
use openvm_stark_backend::StarkEngine;
use quern_openvm::cuda::QuernGpuEngine;
use quern_openvm::Options;

openvm_backend_tests::backend_test_suite!(QuernGpuEngine);

/// A budget of one byte leaves even the scratch memory no room on the card.
#[test]
fn the_reduction_equals_openvms_under_any_budget() {
    let mut params = test_system_params_small(2, 8, 3);
    params.logup.pow_bits = 0; // a GPU's search finds any witness, and the challenges follow from it
    let openvm = BabyBearPoseidon2GpuEngine::new(params.clone());
    let fixture = MixtureFixture::standard(9, openvm.config().clone());
    let (_, theirs) = fixture.keygen_and_prove(&openvm);
    for memory_limit in [None, Some(1)] {
        let options = Options { memory_limit, ..Options::default() };
        let engine =
            QuernGpuEngine::around(BabyBearPoseidon2GpuEngine::new(params.clone()), &options).unwrap();
        let (key, ours) = fixture.keygen_and_prove(&engine);
        assert_eq!(ours.stacking_proof, theirs.stacking_proof);
        openvm.verify(&key, &ours).unwrap();
        assert_eq!(engine.device().context().fallback().is_some(), memory_limit.is_some());
    }
}
