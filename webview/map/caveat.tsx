import type { VNode } from 'preact';
import type { Caveat } from '../../src/core/view/caveat';
import { TextLink } from './controls';
import { useShared } from './shared';

/** Says that a log does not hold the request as it was sent, and how to get that. */
export function CaveatNote({ caveat }: { caveat: Caveat | null | undefined }): VNode | null {
  const { editor } = useShared().host;
  if (!caveat) return null;
  return (
    <p class="dim why-note" role="note">
      {caveat.text} {caveat.remedy}{' '}
      {editor && caveat.canCapture && <TextLink onClick={() => editor.capture()}>Open Capture Terminal</TextLink>}
    </p>
  );
}
