// Before version 45, GNOME Shell starts an extension as a script. There, this file is installed as extension.js.

function init({dir}) {
    const {misc, ui} = imports;
    const shell = {Config: misc.config, Main: ui.main, PanelMenu: ui.panelMenu, PopupMenu: ui.popupMenu};
    let service = null;
    return {
        enable() {
            const loading = import(dir.get_child('service.js').get_uri());
            service = loading.then(({Service}) => new Service(dir, shell));
            service.catch(logError);
        },
        disable() {
            service.then(running => running.destroy()).catch(logError);
            service = null;
        },
    };
}
