import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  stylistic.configs.customize({ quotes: "double", semi: true, braceStyle: "1tbs", arrowParens: true, jsx: false }),
  {
    languageOptions: { globals: globals.browser },
    rules: {
      "@stylistic/max-len": ["error", 120],
      "eqeqeq": "error",
      "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property, message: "Use h() instead." }))],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
