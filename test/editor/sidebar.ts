// The sidebar's selectors, for every test that drives it.
import { WAIT_MS } from './editor';

/** The sidebar's page, once it shows the turns of a log. */
export const sidebarOf = (editor) => editor.view('.turns');

/** The row of a turn. It waits for the turn and unfolds its run, and leaves the focus where it is. */
export async function turnRow(editor, n) {
  for (const start = Date.now(); Date.now() - start < WAIT_MS; await editor.page.waitForTimeout(100)) {
    const sidebar = await sidebarOf(editor);
    if (await sidebar.evaluate(unfold, n).catch(() => false)) return sidebar.locator(`.row[data-turn="${n}"]`);
  }
  throw new Error(`The sidebar has no turn ${n}.`);
}

function unfold(n) {
  const runs = [...document.querySelectorAll('.run[aria-expanded="false"]')];
  runs.find(({ dataset }) => Number(dataset.first) <= n && n <= Number(dataset.last))?.click();
  return document.querySelector(`.row[data-turn="${n}"]`) !== null;
}

/** `Hit`, `Miss`, `First turn` and so on. */
export async function verdictOf(editor, n) {
  const hover = await (await turnRow(editor, n)).getAttribute('title');
  return hover.split('\n')[2].split(' · ')[0];
}

/** Clicks a turn, which opens its diff unless the map is shown. */
export const clickTurn = async (editor, n) => (await turnRow(editor, n)).click();

export const selectedTurn = async (editor) => (await sidebarOf(editor)).locator('.turn[aria-selected="true"]');

export const turnCount = async (editor) => (await sidebarOf(editor)).locator('.turns .count');

/** The finding that is open, which at first is the costliest. */
export const openFinding = async (editor) => (await editor.view('.finding')).locator('.finding:has(.body)');

/** Presses a button or a link of the open finding. */
export async function pressOnFinding(editor, name) {
  await (await openFinding(editor)).getByRole('button', { name }).click();
}

/** Chooses from the menu of the open finding. */
export async function chooseOnFinding(editor, name) {
  await pressOnFinding(editor, 'More Actions…');
  await editor.page.getByRole('menuitem', { name }).hover();
  await editor.page.keyboard.press('Enter');
}

export async function chooseConversation(editor, title) {
  await (await editor.view('.conversation')).locator('.conversation', { hasText: title }).click();
}

export async function chosenConversation(editor) {
  return (await editor.view('.conversation')).locator('.conversation[aria-selected="true"]');
}

/** Drags the sidebar's edge. The editor allows no less than 170 pixels. */
export async function setSidebarWidth({ page }, width) {
  const { x, width: now } = await page.locator('.part.sidebar').boundingBox();
  await page.mouse.move(x + now, 400);
  await page.mouse.down();
  await page.mouse.move(x + width, 400, { steps: 4 });
  await page.mouse.up();
}
