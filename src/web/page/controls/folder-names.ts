/** The end of a folder's path: its own name, and as many before it as tell it from each of the `others`. */
export function folderName(path: string, others: string[]): string {
  const names = path.split('/');
  const rivals = others.filter((other) => other !== path);
  for (let count = 1; count < names.length; count++) {
    const ending = names.slice(-count).join('/');
    if (ending && !rivals.some((rival) => rival.endsWith(`/${ending}`))) return ending;
  }
  return path;
}
