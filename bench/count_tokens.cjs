// Reads a JSON list of texts, and prints how many tokens each takes in the encoding that the argument names.
const { countTokens } = require(`gpt-tokenizer/encoding/${process.argv[2]}`);

const texts = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(texts.map((text) => countTokens(text))));
