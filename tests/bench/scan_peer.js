// The peer: seven common problem matchers, tried on each line as the Actions runner does.
const fs = require("node:fs");
const readline = require("node:readline");

const matchers = [
  /^(.*?):(\d+):(\d*):?\s+(?:fatal\s+)?(warning|error):\s+(.*)$/, // gcc
  /^\s*(?:\d+>)?(\S.*)\((\d+)(?:,(\d+))?\)\s*:\s+(error|warning)\s+([A-Z]+\d+)\s*:\s*(.*)$/, // MSVC, tsc
  /^(warning|error)(?:\[(\w+)\])?: (.*)$/, // rustc
  /^\s+(\d+):(\d+)\s+(error|warning)\s+(.*)\s\s+(\S+)$/, // ESLint
  /^\s*File "(.*)", line (\d+), in (.*)$/, // Python
  /^([^:]+):(\d+):(\d+): ([A-Z]+\d+) (.*)$/, // flake8
  /^\s*(.+\.go):(?:(\d+):(\d+):)? (.*)$/, // Go
];
const stamp = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z /;
const colour = /\x1b\[[0-9;]*[mK]/g;

let count = 0;
readline
  .createInterface({ input: fs.createReadStream(process.argv[2]), crlfDelay: Infinity })
  .on("line", (raw) => {
    const line = raw.replace(stamp, "").replace(colour, "");
    if (matchers.some((matcher) => matcher.test(line))) count += 1;
  })
  .on("close", () => console.log(count));
