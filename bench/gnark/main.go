// Runs `quern bench msm` on the CPU, then times gnark-crypto's MSM of the same size on the same cores.
//
// usage: gnark QUERN [LOG_SIZE]
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
)

const runs = 5

func timeQuern(quern string, logSize int) (float64, error) {
	command := exec.Command(quern, "bench", "msm", "--device", "cpu", "--json",
		"--log-size", strconv.Itoa(logSize), "--repeat", strconv.Itoa(runs))
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return 0, err
	}
	var report struct{ Results []struct{ Ms float64 } }
	if err := json.Unmarshal(output, &report); err != nil {
		return 0, err
	}
	if len(report.Results) != 1 {
		return 0, errors.New("quern bench did not give one result")
	}
	return report.Results[0].Ms, nil
}

// The median of the runs after the first, with distinct bases and uniform scalars, as quern's has.
func timeGnark(logSize int) (float64, error) {
	logarithms, scalars := make(fr.Vector, 1<<logSize), make(fr.Vector, 1<<logSize)
	logarithms.MustSetRandom()
	scalars.MustSetRandom()
	_, _, generator, _ := bn254.Generators()
	bases := bn254.BatchScalarMultiplicationG1(&generator, logarithms)
	exponent := logarithms.InnerProduct(scalars)
	var got, wanted bn254.G1Affine
	wanted.ScalarMultiplication(&generator, exponent.BigInt(new(big.Int)))

	var times []float64
	for range runs + 1 {
		start := time.Now()
		if _, err := got.MultiExp(bases, scalars, ecc.MultiExpConfig{}); err != nil {
			return 0, err
		}
		times = append(times, 1e3*time.Since(start).Seconds())
		if !got.Equal(&wanted) {
			return 0, errors.New("gnark-crypto's sum is wrong")
		}
	}
	slices.Sort(times[1:])
	return times[1+runs/2], nil
}

func compare(arguments []string) error {
	logSize := 20
	var err error
	if len(arguments) == 2 {
		logSize, err = strconv.Atoi(arguments[1])
	}
	if err != nil || len(arguments) < 1 || len(arguments) > 2 {
		return errors.New("usage: gnark QUERN [LOG_SIZE]")
	}
	ours, err := timeQuern(arguments[0], logSize)
	if err != nil {
		return err
	}
	theirs, err := timeGnark(logSize)
	if err != nil {
		return err
	}
	fmt.Printf("MSM of 2^%d on %d cores: quern %.1f ms, gnark-crypto %.1f ms, ratio %.2f\n",
		logSize, runtime.NumCPU(), ours, theirs, theirs/ours)
	return nil
}

func main() {
	if err := compare(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
