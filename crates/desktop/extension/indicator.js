// mcptend's icon in the top bar, its menu and its shortcut. They last as long as the tray app's connection.

import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import Meta from 'gi://Meta';
import Shell from 'gi://Shell';
import St from 'gi://St';

const TRAY = 'org.kde.StatusNotifierWatcher';
const SHORTCUT = '<Control><Alt>m';

export class Indicator {
    constructor({Main, PanelMenu, PopupMenu}) {
        this._main = Main;
        this._panelMenu = PanelMenu;
        this._popupMenu = PopupMenu;
        this._client = null;
        this._look = null;
        this._hasTray = false;
        this._button = null;
        this._action = null;
        this._signal = global.display.connect('accelerator-activated', (_, action) => {
            if (action === this._action)
                this._tell('shortcut');
        });
        // A tray, such as that of the AppIndicator extension, shows the icon itself.
        const follow = hasTray => () => {
            this._hasTray = hasTray;
            this._showIcon();
        };
        this._watch = Gio.bus_watch_name(Gio.BusType.SESSION, TRAY, Gio.BusNameWatcherFlags.NONE, follow(true), follow(false));
    }

    destroy() {
        Gio.bus_unwatch_name(this._watch);
        global.display.disconnect(this._signal);
        this._clear();
    }

    // `icon` is a PNG in base 64, and `menu` a list of sections. Returns whether the shortcut is held.
    show({icon, tooltip, menu = [], wantsShortcut}, client) {
        this._client = client;
        client.onClose(this, () => this._client === client && this._clear());
        this._look = {icon, tooltip, menu};
        this._showIcon();
        this._holdShortcut(wantsShortcut);
        return Boolean(this._action);
    }

    _clear() {
        this._look = null;
        this._showIcon();
        this._holdShortcut(false);
    }

    _showIcon() {
        if (!this._look || this._hasTray) {
            this._button?.destroy();
            this._button = null;
            return;
        }
        this._button ??= this._addButton();
        this._button.accessible_name = `mcptend: ${this._look.tooltip}`;
        this._icon.gicon = Gio.BytesIcon.new(new GLib.Bytes(GLib.base64_decode(this._look.icon)));
        // A menu that is open keeps its items while the user points at one.
        if (!this._button.menu.isOpen)
            this._fillMenu();
    }

    // The inner button takes the primary click. The Shell opens the menu on any other, and from the keyboard.
    _addButton() {
        const button = new this._panelMenu.Button(0.5, 'mcptend');
        this._icon = new St.Icon({style_class: 'system-status-icon'});
        const target = new St.Button({child: this._icon});
        target.connect('clicked', () => this._tellOfClick());
        button.add_child(target);
        button.menu.connect('open-state-changed', (_, isOpen) => isOpen && this._fillMenu());
        this._main.panel.addToStatusArea('mcptend', button);
        return button;
    }

    _fillMenu() {
        const {Ornament, PopupSeparatorMenuItem} = this._popupMenu;
        const {menu} = this._button;
        menu.removeAll();
        for (const section of this._look.menu) {
            if (!menu.isEmpty())
                menu.addMenuItem(new PopupSeparatorMenuItem());
            for (const {label, isChecked} of section) {
                const item = menu.addAction(label, () => this._tellOfChoice(label));
                item.setOrnament(isChecked ? Ornament.CHECK : Ornament.NONE);
            }
        }
    }

    _tellOfChoice(choice) {
        this._main.overview.hide();
        this._tell({choice});
    }

    _tellOfClick() {
        this._main.overview.hide();
        this._tell({click: {corner: this._button.get_transformed_position(), size: this._button.get_transformed_size()}});
    }

    _holdShortcut(isWanted) {
        if (isWanted && !this._action) {
            this._action = global.display.grab_accelerator(SHORTCUT, Meta.KeyBindingFlags.IGNORE_AUTOREPEAT);
            if (this._action)
                this._main.wm.allowKeybinding(Meta.external_binding_name_for_action(this._action), Shell.ActionMode.NORMAL);
        } else if (!isWanted && this._action) {
            global.display.ungrab_accelerator(this._action);
            this._action = null;
        }
    }

    _tell(event) {
        this._client.write({event}).catch(() => {});
    }
}
