// usage: node evm.js verifier.sol HEX
// Runs snarkjs's Solidity verifier on calldata in a local EVM, and prints its answer: true or false.
import { readFileSync } from "node:fs";
import { createEVM } from "@ethereumjs/evm";
import solc from "solc";

const source = readFileSync(process.argv[2], "utf8");
const input = {
  language: "Solidity",
  sources: { "verifier.sol": { content: source } },
  settings: { optimizer: { enabled: true }, outputSelection: { "*": { "*": ["evm"] } } },
};
const output = JSON.parse(solc.compile(JSON.stringify(input)));
if (!output.contracts) throw new Error(JSON.stringify(output.errors));
const contract = Object.values(output.contracts["verifier.sol"])[0].evm;
const [selector] = Object.values(contract.methodIdentifiers);

const evm = await createEVM();
const gasLimit = 30_000_000n;
const { createdAddress } = await evm.runCall({ data: Buffer.from(contract.bytecode.object, "hex"), gasLimit });
const data = Buffer.from(selector + process.argv[3], "hex");
const { execResult } = await evm.runCall({ to: createdAddress, data, gasLimit });
if (execResult.exceptionError) throw new Error(execResult.exceptionError.error);
console.log(execResult.returnValue.at(-1) === 1 ? "true" : "false");
