// @ts-check
/**
 * List rapid-draughts' moves for `draughts-core bench`: a FEN in, `move=FEN ...` out.
 *
 * It plays English draughts only:
 *
 *     npm install --prefix build/rapid-draughts rapid-draughts@1.0.6
 *     NODE_PATH=build/rapid-draughts/node_modules draughts-core bench --moves \
 *         --pipe "node benchmarks/generators/rapid_draughts.cjs"
 */

const { createInterface } = require("node:readline");
const { DraughtsPlayer } = require("rapid-draughts");
const { EnglishDraughts } = require("rapid-draughts/english");

const { LIGHT, DARK } = DraughtsPlayer;

/** @typedef {import("rapid-draughts/english").EnglishDraughtsGame} Game */

/** @type {(player: typeof LIGHT | typeof DARK, board: Record<"light" | "dark" | "king", number>) => Game} */
const setUp = (player, board) =>
  // Without a history of its own, every game adds to one that they share.
  EnglishDraughts.setup({ player, board }, { moves: [], boards: [] });

/** The bit of each square, found by asking where a lone piece stands. Its squares start at 0. */
const BITS = new Map(
  Array.from({ length: 32 }, (_, n) => {
    const { board } = setUp(LIGHT, { light: 2 ** n, dark: 0, king: 0 });
    return [Number(board.find((square) => square.piece)?.position) + 1, 2 ** n];
  }),
);

/** @type {(fen: string) => Game} */
function fromFen(fen) {
  const [turn, ...sides] = fen.split(":");
  const board = { light: 0, dark: 0, king: 0 };
  for (const side of sides) {
    for (const [, king, square] of side.matchAll(/(K?)(\d+)/g)) {
      const bit = BITS.get(Number(square)) ?? 0;
      board[side[0] === "W" ? "light" : "dark"] += bit;
      if (king) board.king += bit;
    }
  }
  return setUp(turn === "W" ? LIGHT : DARK, board);
}

/** @type {(game: Game) => string} */
function toFen(game) {
  const [white, black] = [LIGHT, DARK].map((player) =>
    game.board.flatMap(({ piece, position }) =>
      piece?.player === player ? `${piece.king ? "K" : ""}${Number(position) + 1}` : [],
    ),
  );
  return `${game.player === LIGHT ? "W" : "B"}:W${white}:B${black}`;
}

/**
 * Each move as Hub writes it, for it keeps no path, with the position after it.
 * @type {(fen: string) => string[]}
 */
const moves = (fen) =>
  fromFen(fen).moves.map((move) => {
    const squares = [move.origin, move.destination, ...move.captures].map((square) => square + 1);
    const game = fromFen(fen);
    game.move(move);
    return `${squares.join(move.captures.length ? "x" : "-")}=${toFen(game)}`;
  });

createInterface({ input: process.stdin }).on("line", (line) => {
  console.log(moves(line.trim()).join(" "));
});
