// CommonJS, because only require() looks in NODE_PATH, where mk/lint.mk installs these.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
    js.configs.recommended,
    { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];
