// Runs sdtkit on `trace`, for what the page should agree with.

import { execFileSync } from 'node:child_process';

export const sdtkit = (...words) =>
    execFileSync('sdtkit', [...words, 'trace'], {
        encoding: 'utf8',
        maxBuffer: 1e9,
        stdio: 'pipe',
    });

export const readReport = (...options) => JSON.parse(sdtkit('report', '--format=json', ...options));
