import { signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { LESSONS } from "../lessons/index.ts";
import { isLessonChanged, lesson, open, resetLesson } from "../state/workspace.ts";
import { Button, FoldingTitle } from "./parts.tsx";

const isOpen = signal(true);

function prose(text: string): ComponentChildren {
  return text.split(/(`.+?`|\*.+?\*)/).map((piece) => {
    if (piece.startsWith("`")) return <code key={piece}>{piece.slice(1, -1)}</code>;
    return piece.startsWith("*") ? <b key={piece}>{piece.slice(1, -1)}</b> : piece;
  });
}

export function LessonCard(): JSX.Element | null {
  if (!lesson.value) return null;
  const { id, title, question, answer, experiment } = lesson.value;
  const next = LESSONS.at(LESSONS.indexOf(lesson.value) + 1);
  return (
    <section class={isOpen.value ? "card lesson" : "card lesson folded"} aria-label="About this lesson">
      <div class="heading">
        <FoldingTitle title={title} isOpen={isOpen} />
        {isLessonChanged.value && (
          <Button class="link" onClick={resetLesson}>
            Reset lesson
          </Button>
        )}
        {next && (
          <Button class="link" onClick={() => open(next.id)}>
            Next lesson
          </Button>
        )}
      </div>
      <p>{prose(question)}</p>
      <p>
        <span class="tag">Try</span> {prose(experiment)}
      </p>
      <details key={id}>
        <summary>Answer</summary>
        <p>{prose(answer)}</p>
      </details>
    </section>
  );
}
