// stack.js - a call stack, with its runs of library frames folded.

// Folding one frame would save no line.
const MIN_FOLDED_FRAMES = 2;

/** @param {Frame} frame @param {boolean} marked */
function drawFrame(frame, marked) {
	return make(`div.frame.${frame.user ? "user" : ""}.${marked ? "culprit" : ""}`,
		make("code", frame.name || "???"),
		make("code", frame.inlined && "inlined, ", formatPlace(frame)),
		frame.source && make("pre", frame.source.replace(/^(\s|\\x09)+/, "")));
}

/** @param {Frame[]} frames */
function drawFold(frames) {
	const modules = [...new Set(frames.map((frame) => frame.module).filter(Boolean))];

	return make("details.fold",
		make("summary", plural(frames.length, "library frame"), modules.length && ` in ${modules.join(", ")}`),
		...frames.map((frame) => drawFrame(frame, false)));
}

/** @param {{frames: number[], marked?: number}} stack marked is a position in frames */
function drawStack({ frames: indexes, marked }) {
	const frames = indexes.map((index) => allFrames[index]);
	const hasUser = frames.some((frame) => frame.user);
	// The innermost frame says what happened, whoever it belongs to.
	const folds = (/** @type {number} */ at) =>
		hasUser && at > 0 && at < frames.length && at !== marked && !frames[at].user;
	const panel = make("div.panel.stack");

	for (let at = 0; at < frames.length;) {
		let run = 0;

		while (folds(at + run))
			run++;
		panel.append(run >= MIN_FOLDED_FRAMES ? drawFold(frames.slice(at, at + run))
			: drawFrame(frames[at], at === marked));
		at += Math.max(run, 1);
	}
	return panel;
}

/** The marked frame and its nearest callers, on one line. @param {{frames: number[], marked?: number}} stack */
function formatCallers({ frames, marked = 0 }) {
	const CALLERS_SHOWN = 4;
	const labels = frames.slice(marked).map((index) => frameLabel(allFrames[index]))
		.filter((label, at, all) => label !== all[at - 1]);

	return labels.slice(0, CALLERS_SHOWN).join(" ← ") + (labels.length > CALLERS_SHOWN ? " ← …" : "");
}
