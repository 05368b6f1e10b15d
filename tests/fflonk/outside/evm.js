// usage: node evm.js verifier.sol public.json proof.json
// Runs snarkjs's Solidity verifier on a proof in a local EVM, and prints its answer: true or false.
import { readFileSync } from "node:fs";
import { createEVM } from "@ethereumjs/evm";
import solc from "solc";

const [source, publics, proof] = process.argv.slice(2).map((path) => readFileSync(path, "utf8"));
const input = {
  language: "Solidity",
  sources: { "verifier.sol": { content: source } },
  settings: { optimizer: { enabled: true }, outputSelection: { "*": { "*": ["evm"] } } },
};
const output = JSON.parse(solc.compile(JSON.stringify(input)));
if (!output.contracts) throw new Error(JSON.stringify(output.errors));
const contract = output.contracts["verifier.sol"].FflonkVerifier.evm;

const { polynomials, evaluations } = JSON.parse(proof);
const words = [
  ...["C1", "C2", "W1", "W2"].flatMap((name) => polynomials[name].slice(0, 2)),
  ..."ql qr qm qo qc s1 s2 s3 a b c z zw t1w t2w inv".split(" ").map((name) => evaluations[name]),
  ...JSON.parse(publics),
].map((number) => BigInt(number).toString(16).padStart(64, "0"));
const [selector] = Object.values(contract.methodIdentifiers);

const evm = await createEVM();
const gasLimit = 30_000_000n;
const { createdAddress } = await evm.runCall({ data: Buffer.from(contract.bytecode.object, "hex"), gasLimit });
const data = Buffer.from(selector + words.join(""), "hex");
const { execResult } = await evm.runCall({ to: createdAddress, data, gasLimit });
if (execResult.exceptionError) throw new Error(execResult.exceptionError.error);
console.log(execResult.returnValue.at(-1) === 1 ? "true" : "false");
