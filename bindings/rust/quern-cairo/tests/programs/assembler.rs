//! Writes Cairo's instructions, as section 4.4 of its paper (eprint 2021/1063) encodes them.

use cairo_vm::Felt252;

/// The memory at an offset from a register.
#[derive(Clone, Copy)]
pub enum Cell {
    Ap(i16),
    Fp(i16),
}

#[derive(Clone, Copy)]
pub enum Operand {
    Number(Felt252),
    At(Cell),
}

/// The right side of an instruction.
#[derive(Clone, Copy)]
pub enum Value {
    Is(Operand),
    Sum(Cell, Operand),
    Product(Cell, Operand),
    /// The memory at an offset from the pointer in a cell.
    Behind(Cell, i16),
}

pub fn number(value: impl Into<Felt252>) -> Operand {
    Operand::Number(value.into())
}

const ADD: u64 = 1 << 5;
const MULTIPLY: u64 = 1 << 6;
const JUMP_ABSOLUTE: u64 = 1 << 7;
const JUMP_RELATIVE: u64 = 1 << 8;
const JUMP_UNLESS_ZERO: u64 = 1 << 9;
const ADD_TO_AP: u64 = 1 << 10;
const STEP_AP: u64 = 1 << 11;
const CALL: u64 = 1 << 12;
const RETURN: u64 = 1 << 13;
const ASSERT: u64 = 1 << 14;
// Later extensions have a number above those flags.
const BLAKE: u64 = 1 << 15;
const IN_QM31: u64 = 3 << 15;

/// Stands for an operand that an instruction does not use, since it always has a value.
const UNUSED: Cell = Cell::Fp(-1);

#[derive(Default)]
pub struct Assembler {
    pub words: Vec<Felt252>,
}

impl Cell {
    fn offset_and_is_fp(self) -> (i16, u64) {
        match self {
            Self::Ap(offset) => (offset, 0),
            Self::Fp(offset) => (offset, 1),
        }
    }
}

impl Assembler {
    /// `second` is None where it lies `behind` the pointer in `first`.
    fn emit(&mut self, target: Cell, first: Cell, second: Option<Operand>, behind: i16, flags: u64) {
        let ((target, target_flag), (first, first_flag)) =
            (target.offset_and_is_fp(), first.offset_and_is_fp());
        let (offset, source) = match second {
            None => (behind, 0),
            Some(Operand::Number(_)) => (1, 1),
            Some(Operand::At(Cell::Fp(offset))) => (offset, 2),
            Some(Operand::At(Cell::Ap(offset))) => (offset, 4),
        };
        let biased = |offset: i16| (i64::from(offset) + (1 << 15)) as u64;
        let flags = flags | target_flag | first_flag << 1 | source << 2;
        let offsets = biased(target) | biased(first) << 16 | biased(offset) << 32;
        self.words.push((u128::from(flags) << 48 | u128::from(offsets)).into());
        if let Some(Operand::Number(immediate)) = second {
            self.words.push(immediate);
        }
    }

    fn with_value(&mut self, target: Cell, value: Value, flags: u64) {
        match value {
            Value::Is(operand) => self.emit(target, UNUSED, Some(operand), 0, flags),
            Value::Sum(cell, operand) => self.emit(target, cell, Some(operand), 0, flags | ADD),
            Value::Product(cell, operand) => self.emit(target, cell, Some(operand), 0, flags | MULTIPLY),
            Value::Behind(pointer, offset) => self.emit(target, pointer, None, offset, flags),
        }
    }

    pub fn here(&self) -> usize {
        self.words.len()
    }

    pub fn push(&mut self, value: Value) {
        self.with_value(Cell::Ap(0), value, ASSERT | STEP_AP);
    }

    /// The operands of a sum or a product are taken as elements of QM31.
    pub fn push_in_qm31(&mut self, value: Value) {
        self.with_value(Cell::Ap(0), value, ASSERT | STEP_AP | IN_QM31);
    }

    /// Pushes `result`, a pointer, and puts there Blake2s's compression of the words that two cells point to.
    pub fn compress(&mut self, result: Value, state: Cell, message: Cell, counter: Cell) {
        self.with_value(Cell::Ap(0), result, ASSERT);
        self.emit(counter, state, Some(Operand::At(message)), 0, BLAKE | STEP_AP);
    }

    /// Pushes a value, and puts it at an offset from a pointer too.
    pub fn store(&mut self, pointer: Cell, offset: i16, value: Value) {
        self.push(value);
        self.with_value(Cell::Ap(-1), Value::Behind(pointer, offset), ASSERT);
    }

    pub fn skip_cells(&mut self, count: i64) {
        self.with_value(UNUSED, Value::Is(number(count)), ADD_TO_AP);
    }

    pub fn jump(&mut self, distance: Operand) {
        self.with_value(UNUSED, Value::Is(distance), JUMP_RELATIVE);
    }

    pub fn call(&mut self, function: usize) {
        let distance = number(function as i64 - self.here() as i64);
        self.emit(Cell::Ap(0), Cell::Ap(1), Some(distance), 0, CALL | JUMP_RELATIVE);
    }

    pub fn ret(&mut self) {
        self.with_value(Cell::Fp(-2), Value::Is(Operand::At(Cell::Fp(-1))), RETURN | JUMP_ABSOLUTE);
    }

    /// The instructions of `then` run only if the cell is zero.
    pub fn if_zero(&mut self, cell: Cell, then: impl FnOnce(&mut Self)) {
        let start = self.here();
        self.emit(cell, UNUSED, Some(number(0)), 0, JUMP_UNLESS_ZERO);
        then(self);
        self.words[start + 1] = (self.here() - start).into();
    }
}
