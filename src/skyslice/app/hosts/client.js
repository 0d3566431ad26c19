// Shows a viewer's frames on a canvas, and sends back what the user does there.
// `send` takes a text. The result's `show` takes a frame's bytes.
function attach(canvas, send) {
  const emit = (event_type, rest) => send(JSON.stringify({ event_type, ...rest }));
  const modifiers = (e) => ["Control", "Shift", "Alt", "Meta"].filter((m) => e.getModifierState(m));
  const pointer = (e) => {
    const box = canvas.getBoundingClientRect();
    return { x: e.clientX - box.left, y: e.clientY - box.top, modifiers: modifiers(e) };
  };
  const button = (e) => [1, 3, 2][e.button] ?? 0;
  const resize = () => {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (width && height) emit("resize", { width, height, ratio: devicePixelRatio });
  };
  const on = (name, handle) =>
    canvas.addEventListener(name, (e) => {
      if (handle(e) !== "pass") e.preventDefault();
      e.stopPropagation();
    }, { passive: false });

  canvas.tabIndex = 0;
  Object.assign(canvas.style, { display: "block", outline: "none", touchAction: "none" });
  on("pointerdown", (e) => {
    canvas.focus({ preventScroll: true });
    canvas.setPointerCapture(e.pointerId);
    emit("pointer_down", { ...pointer(e), button: button(e) });
  });
  on("pointerup", (e) => emit("pointer_up", { ...pointer(e), button: button(e) }));
  on("pointermove", (e) => emit("pointer_move", pointer(e)));
  on("pointerleave", () => emit("pointer_leave"));
  on("pointercancel", () => emit("blur"));
  on("blur", () => emit("blur"));
  on("contextmenu", () => {});
  on("wheel", (e) => emit("wheel", { ...pointer(e), dy: e.deltaY * (e.deltaMode ? 33 : 1) }));
  on("keydown", (e) => {
    const command = (e.ctrlKey || e.metaKey) && !e.altKey;
    if (command ? !["z", "y", "o", "s", "a", "c", "x"].includes(e.key.toLowerCase()) : /^F\d\d?$/.test(e.key)) {
      return "pass"; // reloading, pasting and the like are the browser's
    }
    // A key is let go at once, and the browser repeats it: a late release cannot run on.
    for (const kind of ["key_down", "key_up"]) emit(kind, { key: e.key, modifiers: modifiers(e) });
    if (!command && [...e.key].length === 1) emit("char", { data: e.key });
  });
  on("keyup", (e) => emit("key_up", { key: e.key, modifiers: modifiers(e) }));
  document.addEventListener("paste", (e) => {
    if (document.activeElement !== canvas) return;
    emit("key_down", { key: "Control", modifiers: ["Control"] });
    emit("paste", { data: e.clipboardData.getData("text").slice(0, 4000) });
  });
  new ResizeObserver(resize).observe(canvas);

  let queue = Promise.resolve();
  const draw = async (bytes) => {
    const image = await createImageBitmap(new Blob([bytes]));
    [canvas.width, canvas.height] = [image.width, image.height];
    canvas.getContext("2d").drawImage(image, 0, 0);
    image.close();
    canvas.dataset.frames = Number(canvas.dataset.frames ?? 0) + 1;
  };
  const show = (bytes) => {
    queue = queue.then(() => draw(bytes)).catch(console.error).then(() => emit("shown"));
  };
  return { show, resize };
}
