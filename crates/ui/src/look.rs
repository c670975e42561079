//! Colours and fonts.

use std::sync::Arc;

use egui::style::ScrollAnimation;
use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Shadow, Stroke, Ui, Visuals,
    vec2,
};
use mcptend_model::{Health, Theme};

use crate::View;

pub(crate) const MARGIN: f32 = 16.0;
const STRONG: &str = "strong";
const GLASS_OPACITY: f32 = 0.86;
/// Over a blur, text stays legible with less.
const FROSTED_OPACITY: f32 = 0.6;
const FADE_SECONDS: f32 = 0.2;
pub const CORNER_RADIUS: u8 = 12;

pub(crate) struct Palette {
    pub background: Color32,
    pub text: Color32,
    pub dim: Color32,
    pub line: Color32,
    pub fill: Color32,
    /// What stands out from `fill`, such as the chosen tab.
    pub raised: Color32,
    pub selected: Color32,
    pub accent: Color32,
    pub fine: Color32,
    pub attention: Color32,
    pub broken: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

const LIGHT: Palette = Palette {
    background: rgb(0xfbfbfc),
    text: rgb(0x1b1d22),
    dim: rgb(0x666c78),
    line: rgb(0xe6e8ec),
    fill: rgb(0xeff0f3),
    raised: rgb(0xffffff),
    selected: rgb(0xe6edfc),
    accent: rgb(0x2b63d9),
    fine: rgb(0x1f9254),
    attention: rgb(0xb86e00),
    broken: rgb(0xd1323a),
};

const DARK: Palette = Palette {
    background: rgb(0x1d1f24),
    text: rgb(0xeceef2),
    dim: rgb(0x9ba1ad),
    line: rgb(0x2f323a),
    fill: rgb(0x2a2d34),
    raised: rgb(0x41454f),
    selected: rgb(0x273450),
    accent: rgb(0x4c80ee),
    fine: rgb(0x46c07c),
    attention: rgb(0xeda93a),
    broken: rgb(0xf2696f),
};

pub(crate) fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode {
        &DARK
    } else {
        &LIGHT
    }
}

impl Palette {
    pub fn of(&self, health: Health) -> Color32 {
        match health {
            Health::Broken => self.broken,
            Health::Fine => self.fine,
            Health::Checking | Health::NotChecked => self.dim,
            _ => self.attention,
        }
    }

    /// A background with a hint of a colour.
    pub fn tinted(&self, colour: Color32) -> Color32 {
        self.background.lerp_to_gamma(colour, 0.075)
    }
}

pub(crate) fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

pub(crate) fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(STRONG.into()))
}

/// Once for each window, before its first frame.
pub fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (family, name, bytes) in [
        (
            FontFamily::Proportional,
            "Inter",
            &include_bytes!("../assets/fonts/Inter-Regular.otf")[..],
        ),
        (
            FontFamily::Name(STRONG.into()),
            "Inter SemiBold",
            include_bytes!("../assets/fonts/Inter-SemiBold.otf"),
        ),
    ] {
        fonts
            .font_data
            .insert(name.into(), Arc::new(FontData::from_static(bytes)));
        fonts.families.insert(
            family,
            [name.into()].into_iter().chain(fallbacks.clone()).collect(),
        );
    }
    fonts
        .families
        .entry(FontFamily::Monospace)
        .or_default()
        .push("Inter".into());
    context.set_fonts(fonts);
    for (theme, visuals, palette) in [
        (egui::Theme::Light, Visuals::light(), &LIGHT),
        (egui::Theme::Dark, Visuals::dark(), &DARK),
    ] {
        context.style_mut_of(theme, |style| {
            style.visuals = Visuals {
                window_fill: palette.background,
                window_stroke: Stroke::new(1.0, palette.line),
                window_corner_radius: 12.into(),
                menu_corner_radius: 9.into(),
                popup_shadow: Shadow {
                    offset: [0, 4],
                    blur: 16,
                    spread: 0,
                    color: Color32::from_black_alpha(50),
                },
                override_text_color: Some(palette.text),
                weak_text_color: Some(palette.dim),
                ..visuals
            };
            style.visuals.selection.bg_fill = palette.accent.gamma_multiply(0.35);
            style.visuals.text_cursor.stroke = Stroke::new(1.5, palette.accent);
            style.spacing.item_spacing = vec2(8.0, 0.0);
            style.spacing.interact_size.y = 0.0;
            style.spacing.menu_margin = 5.into();
            style.spacing.tooltip_width = 320.0;
            style.spacing.scroll.bar_width = 6.0;
            style.interaction.selectable_labels = false;
        });
    }
}

/// False if the user has asked the system for less motion.
pub(crate) fn moves(ui: &Ui) -> bool {
    ui.style().animation_time > 0.0
}

/// Takes up the user's theme and wish for less motion, and paints the window's background.
pub fn dress(ui: &mut Ui, view: &View) {
    let is_dark = match view.settings.theme {
        Theme::Dark => true,
        Theme::Light => false,
        Theme::System | Theme::Glass => view.desk.is_dark,
    };
    let theme = egui::Theme::from_dark_mode(is_dark);
    ui.ctx().set_theme(theme);
    ui.ctx().style_mut_of(theme, |style| {
        style.visuals.text_cursor.blink = !view.desk.reduces_motion;
        (style.animation_time, style.scroll_animation) = match view.desk.reduces_motion {
            true => (0.0, ScrollAnimation::none()),
            false => (FADE_SECONDS, ScrollAnimation::default()),
        };
    });
    ui.set_style(ui.ctx().style_of(theme));
    // Without a compositor, what is not painted is black.
    let is_glass = view.desk.is_composited && view.settings.theme == Theme::Glass;
    let (radius, palette) = (
        if view.desk.is_composited {
            CORNER_RADIUS
        } else {
            0
        },
        palette(ui),
    );
    let glass = if view.desk.is_blurred {
        FROSTED_OPACITY
    } else {
        GLASS_OPACITY
    };
    let fill = palette
        .background
        .gamma_multiply(if is_glass { glass } else { 1.0 });
    ui.painter().rect(
        ui.ctx().content_rect(),
        radius,
        fill,
        (1.0, palette.line),
        egui::StrokeKind::Inside,
    );
}
