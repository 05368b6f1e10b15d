// Prints the median milliseconds of gnark's proof of the circuit of `quern bench groth16`. Its prover first solves
// the witness, which quern is given. So this takes the time that gnark logs, which starts after that.
//
// usage: gnark LOG_SIZE
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	groth16 "github.com/consensys/gnark/backend/groth16/bn254"
	cs "github.com/consensys/gnark/constraint/bn254"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"
	"github.com/rs/zerolog"
)

const runs = 3

// So many squarings, and one more constraint for the public result.
type chain struct {
	First     frontend.Variable
	Last      frontend.Variable `gnark:",public"`
	squarings int
}

func (circuit *chain) Define(api frontend.API) error {
	value := circuit.First
	for range circuit.squarings {
		value = api.Mul(value, value)
	}
	api.AssertIsEqual(value, circuit.Last)
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func fill[Point any](points, pattern []Point) {
	for len(points) > 0 {
		points = points[copy(points, pattern):]
	}
}

// A key of the right shape, with random points. Its proofs take as long as a real key's, but are not valid. A real
// setup takes as long as ten proofs, and the dummy one alone has equal points, which the MSM treats differently.
func randomKey(system *cs.R1CS) *groth16.ProvingKey {
	var key groth16.ProvingKey
	check(groth16.DummySetup(system, &key))
	logarithms := make(fr.Vector, 1<<14)
	logarithms.MustSetRandom()
	_, _, g1, g2 := bn254.Generators()
	pattern := bn254.BatchScalarMultiplicationG1(&g1, logarithms)
	for _, points := range [][]bn254.G1Affine{key.G1.A, key.G1.B, key.G1.K, key.G1.Z} {
		fill(points, pattern)
	}
	fill(key.G2.B, bn254.BatchScalarMultiplicationG2(&g2, logarithms))
	return &key
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: gnark LOG_SIZE")
	}
	logSize, err := strconv.Atoi(os.Args[1])
	check(err)
	var latest bytes.Buffer
	logger.Set(zerolog.New(&latest))

	squarings, field := 1<<logSize-3, ecc.BN254.ScalarField()
	compiled, err := frontend.Compile(field, r1cs.NewBuilder, &chain{squarings: squarings})
	check(err)
	system := compiled.(*cs.R1CS)
	key := randomKey(system)
	var first fr.Element
	first.MustSetRandom()
	last := first
	for range squarings {
		last.Square(&last)
	}
	witness, err := frontend.NewWitness(&chain{First: first, Last: last}, field)
	check(err)

	var times []float64
	for range runs + 1 {
		latest.Reset()
		_, err := groth16.Prove(system, key, witness)
		check(err)
		var entry struct {
			Message string
			Took    float64
		}
		for lines := json.NewDecoder(&latest); entry.Message != "prover done"; {
			check(lines.Decode(&entry))
		}
		times = append(times, entry.Took)
	}
	slices.Sort(times[1:])
	fmt.Printf("%.1f\n", times[1+runs/2])
}
