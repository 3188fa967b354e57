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
      "max-len": ["error", { code: 120, ignoreStrings: true, ignoreTemplateLiterals: true }],
      "no-var": "error",
      "prefer-const": "error",
      // A handler that is set as a property cancels its event by returning false, as `a && b` may.
      "no-restricted-syntax": [
        "error",
        {
          selector: "AssignmentExpression[left.property.name=/^on[a-z]+$/]",
          message: "Use listen() or element(), which ignore what a handler returns.",
        },
      ],
    },
  },
];
