// Where GNOME Shell 45 and later start the extension.

import * as Config from 'resource:///org/gnome/shell/misc/config.js';
import * as Main from 'resource:///org/gnome/shell/ui/main.js';
import * as PanelMenu from 'resource:///org/gnome/shell/ui/panelMenu.js';
import * as PopupMenu from 'resource:///org/gnome/shell/ui/popupMenu.js';

import {Service} from './service.js';

export default class {
    constructor(metadata) {
        this._folder = metadata.dir;
    }

    enable() {
        this._service = new Service(this._folder, {Config, Main, PanelMenu, PopupMenu});
    }

    disable() {
        this._service.destroy();
        this._service = null;
    }
}
