// detail.js - everything about one finding.

const MAX_COMMANDS = 10;
const STATES = {
	gating: { word: report.hasBaseline ? "new" : "fails", meaning: "fails the run" },
	advisory: { word: "info", meaning: "does not fail the run" },
	baseline: { word: "known", meaning: "in the baseline" },
	fixed: { word: "fixed", meaning: "fixed since the baseline" },
};

/** A crash that does not gate may still fail the run, by the program's own status. @param {Finding} finding */
const isMereCrash = ({ kind, state }) => kind === "crash" && state === "advisory";

/** The state is spelt out, since not every reader can tell the colours apart. @param {Finding} finding */
function drawTitle(finding) {
	const { state, kind, message } = finding;
	const usual = state === "gating" && !report.hasBaseline || isMereCrash(finding);

	return [!usual && make(`span.badge.${state}`, STATES[state].word), make(`span.kind.${state}`, kind), message];
}

/** @param {Finding} finding @returns {string[]} */
function commandsOf(finding) {
	const commands = [...new Set(finding.processes.map((index) => report.processes[index].command))];

	if (commands.length <= MAX_COMMANDS)
		return commands;
	return [...commands.slice(0, MAX_COMMANDS), `and ${formatCount(commands.length - MAX_COMMANDS)} more`];
}

/** @param {string} heading @param {string[]} lines */
function drawLines(heading, lines) {
	const codes = lines.map((line) => line.trim()).filter(Boolean).map((line) => make("code", line));

	return codes.length ? [make("h3", heading), make("div.panel", ...codes)] : [];
}

/** Each row leads to its finding. @param {Finding[]} findings @param {Address} filters for the list there */
function drawFindingTable(findings, filters) {
	const callers = (/** @type {Finding} */ { stacks }) => stacks[0] ? formatCallers(stacks[0]) : "no stack";

	return drawTable(findings, {
		"Reached through": { key: callers, draw: (finding) =>
			drawLink({ ...filters, view: "findings", finding: finding.id }, make("code", callers(finding))) },
		...findings[0].leak ? { "Bytes": numberColumn(({ leak }) => leak?.bytes, formatCount) }
			: { "Times": numberColumn(({ count }) => count, formatCount) },
	});
}

/** @param {Finding} finding @param {Finding[]} paths those of its row @returns {HTMLElement[]} */
function drawDetail(finding, paths) {
	const { block } = finding;
	const others = paths.filter((path) => path !== finding);
	const facts = [!isMereCrash(finding) && STATES[finding.state].meaning,
		finding.count > 1 && `seen ${plural(finding.count, "time")}`,
		others.length && `one of ${plural(paths.length, "path")} to this cause`,
		`fingerprint ${finding.fingerprint}`];

	return [
		make("h2", ...drawTitle(finding)),
		make("p.faint", facts.filter(Boolean).join(" · ")),
		...block ? [make("h3", block.request ? `block of request ${formatCount(block.request)}` : "block"),
			drawBlock(finding)] : [],
		...finding.stacks.flatMap((stack) => [make("h3", stack.heading),
			stack.bystander ? make("details.bystander", make("summary", formatCallers(stack)), drawStack(stack))
				: drawStack(stack)]),
		...drawLines("details", finding.facts.split("\n")),
		...drawLines("command", commandsOf(finding)),
		...drawLines("try next", finding.advice.split("\n")),
		...others.length ? [make("h3", plural(others.length, "other path")), drawFindingTable(others, {})] : [],
	];
}
