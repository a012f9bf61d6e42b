// Answers a list of [question, ...arguments] on stdin, with the libraries that the format's reference validator uses.
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { UriTemplateMatcher } from "uri-template-matcher";

const engines = [Ajv2020, Ajv].map((Engine) => addFormats(new Engine({ allErrors: true, strict: false, logger: false })));

const questions = {
  schema(schema, values) {
    const engine = engines[Number(String(schema.$schema).includes("draft-07"))];
    engine.removeSchema();
    const validate = engine.compile(schema);
    try {
      return values.map((value) => validate(value));
    } catch {
      // A few of the functions that AJV generates crash, and so give no verdict.
      return [];
    }
  },
  pattern(pattern, texts) {
    const compiled = new RegExp(pattern, "u");
    return texts.map((text) => compiled.test(text));
  },
  template(template, uris) {
    const matcher = new UriTemplateMatcher();
    matcher.add(template);
    return uris.map((uri) => matcher.match(uri) !== null);
  },
};

const answers = JSON.parse(readFileSync(0, "utf8")).map(([question, ...rest]) => {
  try {
    return questions[question](...rest);
  } catch {
    return null;
  }
});
process.stdout.write(JSON.stringify(answers));
