import js from '@eslint/js';
import globals from 'globals';

const markupSinks = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
    { ignores: ['build/', 'sdtkit-*/'] },
    js.configs.recommended,
    {
        rules: {
            eqeqeq: 'error',
            'no-var': 'error',
            'prefer-const': 'error',
            'no-shadow': 'error',
        },
    },
    {
        files: ['src/**/*.js'],
        languageOptions: { globals: globals.browser },
        rules: {
            'no-eval': 'error',
            'no-restricted-properties': [
                'error',
                ...markupSinks.map((property) => ({ property, message: 'Text must stay text.' })),
            ],
        },
    },
    {
        // They run in node, and hand functions to the browser.
        files: ['tests/**/*.js', 'bench/**/*.js', 'doc/*.js'],
        languageOptions: { globals: { ...globals.node, ...globals.browser } },
    },
];
