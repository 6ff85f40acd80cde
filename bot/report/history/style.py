"""The history page's style sheet."""

STYLE = """
:root {
  color-scheme: light dark;
  --page: #f4f5f7; --card: #ffffff; --line: #d5d9de; --text: #1c2128; --quiet: #57606a;
  --accent: #0b5fce; --danger: #b3202c; --good: #17713a; --gap: #858d97;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #171b22; --line: #333a44; --text: #e7ebf0; --quiet: #a0a9b4;
    --accent: #6cb0ff; --danger: #ff958f; --good: #6fd08c; --gap: #6b7480;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 64rem; margin: 0 auto; padding: 1.5rem 1rem;
  background: var(--page); color: var(--text); font: 0.9375rem/1.5 system-ui, sans-serif;
}
h1 { margin: 0; font-size: 1.5rem; overflow-wrap: anywhere; }
h1 code { color: var(--quiet); font-size: 1rem; font-weight: 400; }
h2 { margin: 0 0 0.5rem; font-size: 1.0625rem; }
p { margin: 0.25rem 0; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
code { font: 0.875em ui-monospace, monospace; overflow-wrap: anywhere; }
.quiet { color: var(--quiet); }
.verdict { font-size: 1.125rem; font-weight: 600; }
.bad { color: var(--danger); }
.good { color: var(--good); }
section {
  margin: 1rem 0; padding: 1rem;
  background: var(--card); border: 1px solid var(--line); border-radius: 0.5rem;
}
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th { color: var(--quiet); font-size: 0.8125rem; font-weight: 600; text-align: left; }
th, td { padding: 0.3rem 1rem 0.3rem 0; vertical-align: top; }
td { border-top: 1px solid var(--line); }
.list td { min-width: 6rem; }
.commits td:first-child { white-space: nowrap; }
.commits td:nth-child(2) { width: 50%; min-width: 14rem; overflow-wrap: anywhere; }
.commits :is(th, td):nth-child(n + 3) { text-align: right; font-variant-numeric: tabular-nums; }
summary { color: var(--quiet); cursor: pointer; }
ul { margin: 0.25rem 0; padding-left: 1.25rem; }
.charts {
  display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 1rem 2rem;
}
figure { margin: 0 0 0.5rem; }
figcaption { display: flex; justify-content: space-between; gap: 1rem; overflow-wrap: anywhere; }
.plot { display: flex; gap: 0.375rem; height: 5.5rem; margin-top: 0.25rem; }
.axis {
  display: flex; flex-direction: column; justify-content: space-between; min-width: 1.25rem;
  color: var(--quiet); font-size: 0.75rem; line-height: 1; text-align: right;
}
svg { flex: 1; min-width: 0; height: 100%; }
.bar { fill: var(--accent); }
.failure .bar { fill: var(--danger); }
.zero { fill: var(--quiet); }
.gap { fill: transparent; stroke: var(--gap); stroke-dasharray: 2 3; vector-effect: non-scaling-stroke; }
"""
