import javascript from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(javascript.configs.recommended, typescript.configs.recommended, {
  files: ["**/*.mjs"],
  // These run in Node.js, and the tests also send functions to the page.
  rules: { "no-undef": "off" },
}, {
  files: ["**/*.ts"],
  rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
});
