// Run from the repository's root, because ESLint looks at nothing above its working directory.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["tests/page/**"], languageOptions: { globals: globals.node } },
  {
    files: ["broker/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|eval)$/]",
          message: "Stored text must stay text: build elements with dom.js.",
        },
        {
          selector: "ImportDeclaration > :not(ImportSpecifier, Literal)",
          message: "assets.rs joins the modules by dropping their imports: import names only.",
        },
      ],
    },
  },
];
