//! Fills egui's triangles on the processor, so that the pictures need no graphics driver and are the same everywhere.

use std::collections::HashMap;

use egui::epaint::{ImageData, Primitive, Vertex};
use egui::{Color32, ColorImage, Context, FullOutput, Pos2, Rect, TextureId, TexturesDelta};
use image::RgbaImage;

#[derive(Default)]
pub struct Painter(HashMap<TextureId, ColorImage>);

impl egui_kittest::TestRenderer for Painter {
    fn handle_delta(&mut self, delta: &mut TexturesDelta) {
        for (id, changes) in &delta.set {
            for change in changes {
                let ImageData::Color(patch) = &change.image;
                match (change.pos, self.0.get_mut(id)) {
                    (Some([left, top]), Some(whole)) => {
                        let places = (0..patch.height())
                            .flat_map(|y| (0..patch.width()).map(move |x| (x, y)));
                        places.for_each(|(x, y)| whole[(left + x, top + y)] = patch[(x, y)]);
                    }
                    _ => drop(self.0.insert(*id, (**patch).clone())),
                }
            }
        }
        delta.clear();
    }

    fn render(&mut self, context: &Context, output: &FullOutput) -> Result<RgbaImage, String> {
        let scale = context.pixels_per_point();
        let size = context.content_rect().size() * context.pixels_per_point();
        let mut picture = RgbaImage::from_pixel(
            size.x as u32,
            size.y as u32,
            [0xc8, 0xcc, 0xd6, 0xff].into(),
        );
        for clipped in context.tessellate(output.shapes.clone(), scale) {
            let Primitive::Mesh(mesh) = &clipped.primitive else {
                continue;
            };
            let clip = (clipped.clip_rect * scale).intersect(Rect::from_min_size(Pos2::ZERO, size));
            for corners in mesh.indices.chunks_exact(3) {
                let vertex = |corner: usize| mesh.vertices[corners[corner] as usize];
                fill(
                    &mut picture,
                    clip,
                    [0, 1, 2].map(|corner| Vertex {
                        pos: vertex(corner).pos * scale,
                        ..vertex(corner)
                    }),
                    &self.0[&mesh.texture_id],
                );
            }
        }
        Ok(picture)
    }
}

fn fill(picture: &mut RgbaImage, clip: Rect, corners: [Vertex; 3], texture: &ColorImage) {
    let [a, b, c] = corners.map(|corner| corner.pos);
    let area = |a: Pos2, b: Pos2, c: Pos2| {
        (b.x - a.x) as f64 * (c.y - a.y) as f64 - (b.y - a.y) as f64 * (c.x - a.x) as f64
    };
    let ink_at = |weights: [f64; 3]| {
        let mix = |value: &dyn Fn(&Vertex) -> f32| {
            (0..3)
                .map(|corner| weights[corner] as f32 * value(&corners[corner]))
                .sum::<f32>()
        };
        let texel = sample(
            texture,
            mix(&|corner| corner.uv.x),
            mix(&|corner| corner.uv.y),
        );
        [0, 1, 2, 3]
            .map(|channel| mix(&|corner| corner.color[channel].into()) * texel[channel] / 255.0)
    };
    let is_flat = corners
        .iter()
        .all(|corner| (corner.color, corner.uv) == (corners[0].color, corners[0].uv));
    let flat = is_flat.then(|| ink_at([1.0, 0.0, 0.0]));
    let whole = area(a, b, c);
    let bounds = Rect::from_points(&[a, b, c]).expand(1.0).intersect(clip);
    for y in bounds.top().round() as u32..bounds.bottom().round() as u32 {
        for x in bounds.left().round() as u32..bounds.right().round() as u32 {
            // Just off the centre, so that a pixel on an edge belongs to one triangle only.
            let at = Pos2 {
                x: x as f32 + 0.503,
                y: y as f32 + 0.501,
            };
            let weights = [
                area(at, b, c) / whole,
                area(a, at, c) / whole,
                area(a, b, at) / whole,
            ];
            if weights[0] >= 0.0 && weights[1] >= 0.0 && weights[2] >= 0.0 {
                let ink = flat.unwrap_or_else(|| ink_at(weights));
                let pixel = &mut picture.get_pixel_mut(x, y).0;
                let over = |channel: usize| {
                    (ink[channel] + pixel[channel] as f32 * (1.0 - ink[3] / 255.0) + 0.5) as u8
                };
                *pixel = [over(0), over(1), over(2), 255];
            }
        }
    }
}

fn sample(texture: &ColorImage, u: f32, v: f32) -> [f32; 4] {
    let x = (u * texture.width() as f32 - 0.5).max(0.0);
    let y = (v * texture.height() as f32 - 0.5).max(0.0);
    let texel = |right: usize, down: usize| -> Color32 {
        texture[(
            (x as usize + right).min(texture.width() - 1),
            (y as usize + down).min(texture.height() - 1),
        )]
    };
    let along = |down, channel: usize| {
        egui::lerp(
            f32::from(texel(0, down)[channel])..=texel(1, down)[channel].into(),
            x.fract(),
        )
    };
    [0, 1, 2, 3].map(|channel| egui::lerp(along(0, channel)..=along(1, channel), y.fract()))
}
