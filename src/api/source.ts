import type { SourceOptions } from './options';
import type { Project } from './project';

/**
 * Opens the folder of source code, if the options name one. The import is late, because the parsers are slow to load.
 */
export async function openSource({ source, isConfined }: SourceOptions): Promise<Project | undefined> {
  return source === undefined ? undefined : (await import('./project')).Project.open(source, { isConfined });
}
