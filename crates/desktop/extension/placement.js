// Places mcptend's own windows, which a Wayland client cannot do for itself.

import GLib from 'gi://GLib';

import * as Windows from './windows.js';

// Between the window and the edge of the work area.
const GAP = 8;

export class Placement {
    constructor() {
        // By process, each of which has one window.
        this._wishes = new Map();
        this._signal = global.window_manager.connect('map', (_, actor) => this._apply(actor.get_meta_window()));
    }

    destroy() {
        global.window_manager.disconnect(this._signal);
    }

    // Brings the caller's own window forward, which need not be shown yet. One that stays on top is put under a
    // point, or else in the middle.
    place({staysOnTop, under}, client) {
        this._wishes.set(client.pid, {staysOnTop, under});
        Windows.all().filter(window => window.get_compositor_private().visible).forEach(window => this._apply(window));
    }

    _apply(window) {
        const wish = this._wishes.get(window.get_pid());
        if (!wish)
            return;
        this._wishes.delete(window.get_pid());
        if (wish.staysOnTop) {
            window.make_above();
            window.stick();
            place(window, wish.under);
        }
        window.activate(Windows.now());
        // While Mutter is still showing a window, it keeps that below a focused one that stays on top.
        GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
            if (Windows.all().includes(window))
                window.raise();
            return GLib.SOURCE_REMOVE;
        });
    }
}

function place(window, under) {
    const {width, height} = window.get_frame_rect();
    const room = window.get_work_area_for_monitor(under ? monitorAt(...under) : global.display.get_current_monitor());
    const [x, y] = under ?? [room.x + room.width / 2, room.y + room.height / 2 - height];
    const within = (start, length, roomStart, roomLength) =>
        Math.max(roomStart + GAP, Math.min(start, roomStart + roomLength - length - GAP));
    window.move_frame(true, within(x - width / 2, width, room.x, room.width), within(y, height, room.y, room.height));
}

function monitorAt(x, y) {
    for (let index = 0; index < global.display.get_n_monitors(); index++) {
        const area = global.display.get_monitor_geometry(index);
        if (x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height)
            return index;
    }
    return global.display.get_primary_monitor();
}
