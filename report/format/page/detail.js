// detail.js - everything about one finding.

const MAX_COMMANDS = 10;
const STATE_WORDS = { gating: "fails the run", advisory: "does not fail the run",
	baseline: "in the baseline", fixed: "fixed since the baseline" };

/** @param {Finding} finding */
const drawKind = (finding) => make(`span.kind.${finding.state}`, finding.kind);

/** @param {Stack} stack @param {Finding} finding */
function drawStack(stack, finding) {
	const panel = make("div.panel");

	for (const index of stack.frames) {
		const frame = allFrames[index];

		panel.append(make(`div.frame.${frame.user ? "user" : ""}.${index === finding.place ? "culprit" : ""}`,
			make("code", frame.name),
			make("code", frame.inlined && "inlined, ", formatPlace(frame)),
			frame.source && make("pre", frame.source.replace(/^(\s|\\x09)+/, ""))));
	}
	return panel;
}

/** @param {Link} link */
function formatLink(link) {
	if (link.holder !== "block")
		return `${link.holder} ${link.name}`.trim();
	return `${formatCount(link.size)}-byte block` +
		(link.site === undefined ? "" : ` from ${allFrames[link.site].name}`);
}

/** @param {Leak} leak @returns {string[]} */
function explainLeak(leak) {
	const steps = leak.chain.map(formatLink);

	if (leak.omitted)
		steps.splice(1, 0, `${formatCount(leak.omitted)} more`);
	return [
		leak.heldBlocks && `${plural(leak.held, "byte")} in ${plural(leak.heldBlocks, "block")} ` +
			"of this are lost only because the first are",
		leak.cycle && `a cycle of ${plural(leak.cycle, "block")}`,
		steps.length && [leak.cycle && "this block", ...steps, "this block"].filter(Boolean).join(" → "),
	].filter(Boolean);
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
	if (lines.length === 0)
		return [];
	return [make("h3", heading), make("div.panel", ...lines.map((line) => make("code", line)))];
}

/** @param {Finding} finding @returns {HTMLElement[]} */
function drawDetail(finding) {
	const { block, leak } = finding;
	const facts = [STATE_WORDS[finding.state], finding.count > 1 && `seen ${plural(finding.count, "time")}`,
		`fingerprint ${finding.fingerprint}`];

	return [
		make("h2", drawKind(finding), finding.message),
		make("p.faint", facts.filter(Boolean).join(" · ")),
		...block ? [make("h3", `block of request ${formatCount(block.request)}`), drawBlock(finding)] : [],
		...finding.stacks.flatMap((stack) => [make("h3", stack.heading), drawStack(stack, finding)]),
		...drawLines("what holds what", leak ? explainLeak(leak) : []),
		...drawLines("command", commandsOf(finding)),
		...drawLines("try next", finding.rerun ? [finding.rerun] : []),
	];
}
