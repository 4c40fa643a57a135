/** The largest file that a cloud's `readFile` returns. */
export const mostFileBytes = 16 * 2 ** 20;
