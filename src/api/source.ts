import type { SourceOptions } from './options';
import type { Project } from './project';

/** The parsers load only where there is source to read. */
export async function openSource({ source, isConfined }: SourceOptions): Promise<Project | undefined> {
  return source === undefined ? undefined : (await import('./project')).Project.open(source, { isConfined });
}
