/** Two pixels to the unit, as the command draws them. */
const PNG_SCALE = 2;
/** The largest canvas that phones allow. */
const MAX_PIXELS = 2 ** 24;
const KEPT_MS = 60_000;

export function download(name: string, contents: Blob): void {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

export function svgUrl(svg: string): string {
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
}

export async function pngOf(svg: string): Promise<Blob> {
  const image = Object.assign(new Image(), { src: svgUrl(svg) });
  await image.decode();
  const scale = Math.min(PNG_SCALE, Math.sqrt(MAX_PIXELS / (image.width * image.height)));
  const canvas = new OffscreenCanvas(Math.floor(scale * image.width), Math.floor(scale * image.height));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
