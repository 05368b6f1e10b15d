//! Cairo programs of any length, run by cairo-vm.

mod assembler;
pub mod upstream;

use assembler::Cell::{Ap, Fp};
use assembler::Operand::At;
use assembler::Value::{Behind, Is, Product, Sum};
use assembler::{number, Assembler, Cell, Value};
use cairo_vm::cairo_run::{cairo_run_program, CairoRunConfig};
use cairo_vm::hint_processor::builtin_hint_processor::builtin_hint_processor_definition::BuiltinHintProcessor;
use cairo_vm::serde::deserialize_program::ReferenceManager;
use cairo_vm::types::builtin_name::BuiltinName::{self, *};
use cairo_vm::types::layout_name::LayoutName;
use cairo_vm::types::program::Program;
use starknet_curve::curve_params::{GENERATOR, SHIFT_POINT};
use stwo_cairo_adapter::adapter::adapt;
use stwo_cairo_adapter::ProverInput;
use stwo_cairo_common::preprocessed_columns::preprocessed_trace::PreProcessedTraceVariant as Variant;

/// stwo-cairo expects a program to take and return a pointer for each.
const BUILTINS: [BuiltinName; 11] =
    [output, pedersen, range_check, ecdsa, bitwise, ec_op, keccak, poseidon, range_check96, add_mod, mul_mod];

/// A function's last argument.
const COUNT: Cell = Fp(-3);

/// Where a function has a built-in's pointer, if `later` arguments follow those.
fn pointer(builtin: BuiltinName, later: i16) -> Cell {
    Fp(BUILTINS.iter().position(|&each| each == builtin).unwrap() as i16 - 13 - later)
}

fn constant(value: i64) -> Value {
    Is(number(value))
}

/// f(a, b, n) is a if n is 0, or else f(b, a b + 3 n, n - 1). Each round takes 11 steps.
fn write_arithmetic(code: &mut Assembler) -> usize {
    let (start, a, b) = (code.here(), Fp(-5), Fp(-4));
    code.if_zero(COUNT, |code| {
        code.push(Is(At(a)));
        code.ret();
    });
    code.push(constant(1));
    code.jump(At(Ap(-1)));
    code.push(Product(a, At(b)));
    code.push(Product(COUNT, number(3)));
    code.skip_cells(1);
    code.push(Is(At(b)));
    code.push(Sum(Ap(-4), At(Ap(-3))));
    code.push(Sum(COUNT, number(-1)));
    code.call(start);
    code.ret();
    start
}

/// Uses the opcodes that extend the paper's, for Blake2s and QM31.
fn write_extensions(code: &mut Assembler) -> usize {
    let nothing = code.here();
    code.ret();
    let (start, frame) = (code.here(), Fp(16));
    (0..16).for_each(|word| code.push(constant(0x0123_4567 * word)));
    code.call(nothing); // which leaves `frame` pointing to those words
    code.push(constant(64));
    code.compress(Sum(frame, number(20)), frame, frame, Fp(18));
    code.skip_cells(8);
    code.push(Is(number(5 + (7_u64 << 36)))); // 5 + 7i
    code.push_in_qm31(Product(Ap(-1), At(Ap(-1))));
    code.push_in_qm31(Sum(Ap(-1), At(Ap(-2))));
    code.ret();
    start
}

/// For each built-in that a round uses: the inputs that it writes, and the number of outputs that it reads.
fn uses() -> Vec<(BuiltinName, Vec<Value>, i16)> {
    let (n, zero, numbers) = (Is(At(COUNT)), constant(0), pointer(range_check96, 1));
    let points = [SHIFT_POINT.x(), SHIFT_POINT.y(), GENERATOR.x(), GENERATOR.y()].map(|x| Is(number(x)));
    // The numbers n, 3, n + 3 and 3 n, of four words each, and then the offsets of a sum's three and a product's.
    let words =
        [n, constant(3), Sum(COUNT, number(3)), Product(COUNT, number(3))].map(|low| [low, zero, zero, zero]);
    let modular = |offsets| {
        vec![
            constant((1 << 61) - 1),
            zero,
            zero,
            zero,
            Is(At(numbers)),
            Sum(numbers, number(offsets)),
            constant(1),
        ]
    };
    vec![
        (pedersen, vec![n, constant(-7)], 1),
        (range_check, vec![Product(COUNT, number(1_u128 << 90))], 0),
        (bitwise, vec![n, Is(number(u128::MAX / 3))], 3),
        (ec_op, [&points[..], &[n]].concat(), 2),
        (poseidon, vec![n, constant(-1), zero], 3),
        (range_check96, [words.concat(), [0, 4, 8, 0, 4, 12].map(constant).into()].concat(), 0),
        (add_mod, modular(16), 0),
        (mul_mod, modular(19), 0),
    ]
}

/// Takes the pointers and a number of rounds, and returns the pointers.
fn write_builtins(code: &mut Assembler, variant: Variant) -> usize {
    let extensions = write_extensions(code);
    let (start, mut uses) = (code.here(), uses());
    uses.retain(|each| {
        !matches!(
            (variant, each.0),
            (Variant::CanonicalSmall, ec_op) | (Variant::CanonicalWithoutPedersen, pedersen)
        )
    });
    code.if_zero(COUNT, |code| {
        BUILTINS.into_iter().for_each(|builtin| code.push(Is(At(pointer(builtin, 1)))));
        code.ret();
    });
    code.call(extensions);
    for (builtin, inputs, outputs) in &uses {
        let (cells, first_output) = (pointer(*builtin, 1), inputs.len() as i16);
        (0..).zip(inputs).for_each(|(offset, &input)| code.store(cells, offset, input));
        (0..*outputs).for_each(|k| code.push(Behind(cells, first_output + k)));
    }
    for builtin in BUILTINS {
        let used = uses.iter().find(|each| each.0 == builtin).map_or(0, |each| each.1.len() as i16 + each.2);
        code.push(Sum(pointer(builtin, 1), number(used)));
    }
    code.push(Sum(COUNT, number(-1)));
    code.call(start);
    code.ret();
    start
}

/// Outputs the result of so many rounds of arithmetic, and then uses so many times the extensions, and each of
/// eight built-ins that the preprocessed trace allows.
fn assemble(rounds: i64, builtin_rounds: i64, variant: Variant) -> Assembler {
    const MAIN_CALL: usize = 2;
    let mut code = Assembler::default();
    code.skip_cells(BUILTINS.len() as i64);
    code.call(0);
    code.jump(number(0));
    let (arithmetic, builtins) = (write_arithmetic(&mut code), write_builtins(&mut code, variant));
    code.words[MAIN_CALL + 1] = (code.here() - MAIN_CALL).into();
    [2, 3, rounds].into_iter().for_each(|argument| code.push(constant(argument)));
    code.call(arithmetic);
    code.store(pointer(output, 0), 0, Is(At(Ap(-1))));
    for builtin in BUILTINS {
        code.push(Sum(pointer(builtin, 0), number(i64::from(builtin == output))));
    }
    code.push(constant(builtin_rounds));
    code.call(builtins);
    code.ret();
    code
}

/// Runs that program, and gives its number of steps too.
pub fn run(rounds: i64, builtin_rounds: i64, variant: Variant) -> (ProverInput, usize) {
    const END: usize = 4;
    let program = Program::new_for_proof(
        BUILTINS.into(),
        assemble(rounds, builtin_rounds, variant).words.into_iter().map(Into::into).collect(),
        0,
        END,
        Default::default(),
        ReferenceManager::default(),
        Default::default(),
        Vec::new(),
        None,
    );
    let config = CairoRunConfig {
        trace_enabled: true,
        relocate_trace: false,
        layout: LayoutName::all_cairo_stwo,
        proof_mode: true,
        fill_holes: true,
        disable_trace_padding: true,
        ..CairoRunConfig::default()
    };
    let runner =
        cairo_run_program(&program.unwrap(), &config, &mut BuiltinHintProcessor::new_empty()).unwrap();
    (adapt(&runner).unwrap(), runner.get_relocatable_trace().unwrap().len())
}
