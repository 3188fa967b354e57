import js from "@eslint/js";
import globals from "globals";

// Names such as `name`, `top` or `close` are globals of a browser too, and would hide a forgotten import.
const browser = Object.entries(globals.browser).filter(([name]) => /[A-Z]/.test(name));
const plain = ["devicePixelRatio", "document", "fetch", "history", "location", "performance", "window"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: Object.fromEntries([...browser, ...plain.map((name) => [name, false])]) },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
