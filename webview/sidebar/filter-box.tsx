import type { ComponentChildren, RefObject, VNode } from 'preact';
import { Icon, IconButton } from '../icon';
import { splitAtMatches, type Filter } from './filter';
import { focusContent } from './section';

interface Props {
  label: string;
  /** What the toggle keeps, such as "With misses". */
  missesLabel: string;
  filter: Filter;
  onChange: (filter: Filter) => void;
  input: RefObject<HTMLInputElement | null>;
  /** More controls, beside the toggle. */
  children?: ComponentChildren;
}

export function FilterBox({ label, missesLabel, filter, onChange, input, children }: Props): VNode {
  const { text, hasMisses } = filter;
  const goToList = (event: KeyboardEvent & { currentTarget: HTMLElement }): void => {
    if (event.isComposing || (event.key !== 'ArrowDown' && event.key !== 'Enter')) return;
    event.preventDefault();
    focusContent(event.currentTarget);
  };
  const clear = (): void => {
    onChange({ text: '', hasMisses });
    input.current?.focus();
  };
  return (
    <div class="filter">
      <div class="field">
        <input
          ref={input}
          type="text"
          aria-label={label}
          placeholder={label}
          spellcheck={false}
          value={text}
          onInput={({ currentTarget }) => onChange({ text: currentTarget.value, hasMisses })}
          onKeyDown={goToList}
        />
        {text && <IconButton icon="close" label="Clear (Esc)" onClick={clear} />}
      </div>
      <p class="options small">
        <button
          type="button"
          class="chip"
          aria-pressed={hasMisses}
          onClick={() => onChange({ text, hasMisses: !hasMisses })}
        >
          {missesLabel}
          {hasMisses && <Icon name="close" />}
        </button>
        {children}
      </p>
    </div>
  );
}

export function Marked({ text, filter }: { text: string; filter: Filter }): VNode {
  return <>{splitAtMatches(text, filter).map((part, i) => (i % 2 ? <mark key={i}>{part}</mark> : part))}</>;
}
