// Lists and manages windows. Mutter knows a window's process from its connection, also under Xwayland.

import Gio from 'gi://Gio';
import Meta from 'gi://Meta';

import {mayHavePopupGrab, setMaximized} from './versions.js';

const {DESKTOP, DIALOG, DOCK, MODAL_DIALOG, NORMAL, SPLASHSCREEN, TOOLBAR, UTILITY, MENU} = Meta.WindowType;
const TOP_LEVEL_TYPES = [DESKTOP, DIALOG, DOCK, MODAL_DIALOG, NORMAL, SPLASHSCREEN, TOOLBAR, UTILITY, MENU];

// The front one first.
export function all() {
    const actors = global.get_window_actors().filter(actor => !actor.is_destroyed());
    return actors.map(actor => actor.get_meta_window()).reverse();
}

export function find({pid, id}) {
    const window = all().find(other => other.get_id() === id && other.get_pid() === pid);
    if (!window)
        throw new Error('The window has closed');
    return window;
}

// A menu, a tooltip or the like.
export function isPopup(window) {
    return window.is_override_redirect() || !TOP_LEVEL_TYPES.includes(window.get_window_type());
}

// A popup that takes the keys and the clicks. Mutter does not say which one has the grab, so any one may.
export function isMenu(window) {
    // Qt 6 gives its X11 menus no type.
    if (isX11(window))
        return isPopup(window) && window.get_window_type() !== Meta.WindowType.TOOLTIP;
    return isPopup(window) && mayHavePopupGrab();
}

// The processes with a popup that may take input from a Wayland window. One that has yet to be drawn counts too.
export function menuOwners() {
    const mayGrab = window => isX11(window) ? mayLockFocus(window) : isMenu(window);
    return global.display.list_all_windows().filter(mayGrab).map(window => window.get_pid());
}

// A setting lets an X11 popup keep the keyboard, whichever window has the focus. Mutter has such a window itself.
function mayLockFocus(window) {
    if (!window.is_override_redirect() || window.get_pid() === new Gio.Credentials().get_unix_pid())
        return false;
    return new Gio.Settings({schema_id: 'org.gnome.mutter.wayland'}).get_boolean('xwayland-allow-grabs');
}

export function isX11(window) {
    return window.get_client_type() === Meta.WindowClientType.X11;
}

export function list() {
    return all().filter(window => window.get_pid() > 0 && window.get_frame_rect().width > 0).map(describe);
}

function describe(window) {
    const type = window.get_window_type();
    const workspace = global.workspace_manager.get_active_workspace();
    return {
        id: window.get_id(),
        pid: window.get_pid(),
        parent: window.get_transient_for()?.get_id() ?? null,
        title: window.get_title() ?? '',
        bounds: plain(window.get_frame_rect()),
        surface: plain(window.get_buffer_rect()),
        isOnScreen: window.showing_on_its_workspace() && window.located_on_workspace(workspace),
        hasFocus: window === global.display.get_focus_window(),
        isModal: type === MODAL_DIALOG,
        isPopup: isPopup(window),
        isMenu: isMenu(window),
        isPartOfDesktop: type === DESKTOP || type === DOCK,
        isX11: isX11(window),
        // Mutter describes such a window by its id, as in `0x600003`.
        x11Id: isX11(window) ? parseInt(window.get_description(), 16) || null : null,
    };
}

export function plain({x, y, width, height}) {
    return {x, y, width, height};
}

export function now() {
    return global.display.get_current_time_roundtrip();
}

export function manage(request) {
    const window = find(request);
    const {x, y, width, height} = {...plain(window.get_frame_rect()), ...request};
    const changes = {
        move: () => window.move_frame(true, x, y),
        resize: () => window.move_resize_frame(true, x, y, width, height),
        maximize: () => setMaximized(window, true),
        unmaximize: () => setMaximized(window, false),
        minimize: () => window.minimize(),
        unminimize: () => window.activate(now()),
        raise: () => window.raise(),
        close: () => window.delete(now()),
    };
    changes[request.change]();
}
