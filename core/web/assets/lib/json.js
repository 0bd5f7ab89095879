// JSON as text. Parsing it and printing it again would turn 10.50 into 10.5, round large numbers
// and drop repeated keys; so these functions only ever move the white space between tokens.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+/g;
const DEEPEST_INDENT = 32;

/** @type {(token: string | undefined) => boolean} */
const opens = (token) => token === '{' || token === '[';

/** @type {(token: string | undefined) => boolean} */
const closes = (token) => token === '}' || token === ']';

/** @param {string} text */
export function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * Valid JSON, laid out with one member to a line.
 * @param {string} text
 * @returns {{ text: string, kind: 'key' | 'string' | 'literal' | 'layout' }[]}
 */
export function layOut(text) {
  const tokens = text.match(TOKEN) ?? [];
  let depth = 0;
  const line = () => `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;

  return tokens.map((token, i) => {
    const [last, next] = [tokens[i - 1], tokens[i + 1]];

    if (opens(token)) {
      depth++;
      return { text: closes(next) ? token : token + line(), kind: 'layout' };
    }
    if (closes(token)) {
      depth--;
      return { text: opens(last) ? token : line() + token, kind: 'layout' };
    }
    if (token === ',') return { text: token + line(), kind: 'layout' };
    if (token === ':') return { text: ': ', kind: 'layout' };
    if (!token.startsWith('"')) return { text: token, kind: 'literal' };
    return { text: token, kind: next === ':' ? 'key' : 'string' };
  });
}

/** @type {(text: string) => string} */
export const indented = (text) =>
  layOut(text)
    .map((piece) => piece.text)
    .join('');

/**
 * The exact text of each member of a valid object or array, by its key or its index.
 * @param {string} text
 */
export function members(text) {
  /** @type {Map<string | number, string>} */
  const found = new Map();
  /** @type {string | undefined} */
  let key;
  let [depth, start] = [0, 0];

  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (depth === 1 && (token === ',' || token === ':' || closes(token))) {
      const part = text.slice(start, index).trim();

      if (token === ':') key = JSON.parse(part);
      else if (part) found.set(key ?? found.size, part);
      start = index + 1;
    }
    if (opens(token) && depth++ === 0) start = index + 1;
    if (closes(token)) depth--;
  }
  return found;
}
