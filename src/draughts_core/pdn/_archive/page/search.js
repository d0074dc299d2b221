"use strict";
// The search box. A name is matched as name_test in _names.py matches it, and tests hold the two together.

const APOSTROPHES = /['`\u00b4\u02bc\u2018\u2019]/g;
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\u{20000}-\u{3ffff}]+/gu;
const SYMBOLS = /[\p{Sm}\p{Sc}\p{So}]/gu;
const SIGNS = /[#*!@%]|(?<=[^\s-])-+(?![-\p{L}\p{N}_\s])|(?<!\S)-(?=[0-9])/gu;
const PLAIN_LETTERS = { "\u0142": "l", "\u00f8": "o", "\u0111": "d", "\u00e6": "ae", "\u0153": "oe", "\u03c2": "\u03c3" };

const isUnspaced = (word) => word.search(UNSPACED) === 0;
const isInitial = (word) => /^\p{L}$/u.test(word) && !isUnspaced(word);

function cached(work) {
  const results = new Map();
  return (key) => results.get(key) ?? results.set(key, work(key)).get(key);
}

function folded(word) {
  const letters = [...word.normalize("NFKD").toUpperCase().toLowerCase()];
  const bare = letters.filter((letter) => letter >= "\u0900" || !/\p{Mn}/u.test(letter));
  return bare.map((letter) => PLAIN_LETTERS[letter] ?? letter).join("").normalize("NFC");
}

/** Returns a name's words, and then the same with a few capitals taken for initials. */
function readings(name) {
  const text = name.replace(APOSTROPHES, "").normalize("NFKC").replace(/\p{Cf}/gu, "");
  const words = text.replace(UNSPACED, " $& ").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const isInitials = (word) => /\p{Ll}/u.test(name) && /^(?=.*\p{Lu})\P{Ll}{1,3}$/u.test(word);
  return [words, words.flatMap((word) => (isInitials(word) ? [...word] : word))].map((each) => each.map(folded));
}

/** Returns what spellings share that differ only in the order of their words, or in joined initials. */
function playerKey(words) {
  const unspaced = [...words.filter(isUnspaced).join("")];
  const turns = unspaced.slice(0, 64).map((_, at) => [...unspaced.slice(at), ...unspaced.slice(0, at)].join(""));
  const spaced = words.filter((word) => !isUnspaced(word));
  const initials = spaced.filter((word) => word.length === 1).join("");
  return [...spaced.filter((word) => word.length > 1), initials, turns.sort()[0]].filter(Boolean).sort().join(" ");
}

const parsed = cached((name) => {
  const text = name.replace(APOSTROPHES, "").normalize("NFKC");
  const signs = [...(text.match(SYMBOLS) ?? []), ...(text.match(SIGNS) ?? [])].join("");
  const numbers = text.match(/[0-9]+/g) ?? [];
  const [asWhole, asParts] = [name, name.replace(APOSTROPHES, " ")].map(readings);
  return { signs, numbers, asWhole, asParts, key: `${playerKey(asWhole[0])} ${signs} ${numbers}` };
});

/** Tells whether each start begins a different word. In a script without spaces, any part will do. */
function begin(starts, words) {
  let unspaced = words.filter(isUnspaced).join("");
  const unused = [...words];
  for (const start of [...starts].sort((a, b) => b.length - a.length)) {
    const at = isUnspaced(start) ? unspaced.indexOf(start) : unused.findIndex((word) => word.startsWith(start));
    if (at < 0) return false;
    if (isUnspaced(start)) unspaced = unspaced.replace(start, " ");
    else unused.splice(at, 1);
  }
  return true;
}

function nameTest(wanted) {
  const { key, signs, numbers, asWhole: searches } = parsed(wanted);
  return cached((text) => {
    const name = parsed(text);
    if (name.key === key) return true;
    const inOrder = name.numbers.reduce((found, each) => found + each.startsWith(numbers[found] ?? "none"), 0);
    if (inOrder < numbers.length || (signs && signs !== name.signs)) return false;
    return searches.some((starts) => [...name.asWhole, ...name.asParts].some((words) => begin(starts, words)));
  });
}

/** Returns the indexes of the games that a query finds. */
function gamesFound(games, query) {
  const [, words] = parsed(query).asWhole;
  const all = [...games.keys()];
  if (!words.length) return all;
  const isWanted = nameTest(query);
  const hasPlayer = (at) => games[at].players.some(isWanted);
  // Several words that name a player find just that player, whatever stands in the other tags.
  if ((words.length > 1 || parsed(query).signs) && all.some(hasPlayer)) return all.filter(hasPlayer);
  // Otherwise each word may be in any tag. An initial must be in one with a word that it was typed beside.
  const [typed] = parsed(query).asWhole;
  const tests = typed.map((word, at) => {
    const beside = isInitial(word) ? [typed[at - 1], typed[at + 1]].filter(Boolean) : [];
    return (beside.length ? beside.map((other) => `${word} ${other}`) : [word]).map(nameTest);
  });
  const hasWords = (tags) => tests.every((any) => any.some((test) => tags.some(test)));
  return all.filter((at) => hasPlayer(at) || hasWords(Object.values(games[at].tags)));
}
