// Prints, as one JSON list, what Khronos's validator says of each glTF file that is named.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

async function errorsOf(file) {
  const beside = async (uri) => new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri))));
  const options = { maxIssues: 0, externalResourceFunction: beside };
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), options);
  const errors = report.issues.messages.filter((message) => message.severity === 0);
  return {
    errors: errors.slice(0, 5).map((error) => `${error.code} ${error.pointer}: ${error.message}`),
    required: report.info?.extensionsRequired ?? [],
  };
}

(async () => {
  const results = [];
  for (const file of process.argv.slice(2)) results.push(await errorsOf(file));
  console.log(JSON.stringify(results));
})();
