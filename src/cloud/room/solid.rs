//! Boxes and cylinders, the objects made of them, and where rays meet them.

use super::{Class, Point};

/// A half-line. `direction` has unit length.
#[derive(Clone, Copy)]
pub struct Ray {
    pub from: Point,
    pub direction: Point,
}

/// The stretch of a ray between entering something and leaving it.
#[derive(Clone, Copy)]
pub struct RayInterval {
    pub enter: f32,
    pub leave: f32,
}

impl RayInterval {
    fn between(ray: &Ray, axis: usize, low: f32, high: f32) -> Self {
        let [a, b] = [low, high].map(|plane| (plane - ray.from[axis]) / ray.direction[axis]);
        Self { enter: a.min(b), leave: a.max(b) }
    }

    fn and(self, other: Self) -> Self {
        Self { enter: self.enter.max(other.enter), leave: self.leave.min(other.leave) }
    }

    fn hit(self) -> Option<f32> {
        (self.enter > 0.0 && self.enter <= self.leave).then_some(self.enter)
    }
}

/// A box, or the upright elliptic cylinder that fills it.
#[derive(Clone, Copy, Debug)]
pub struct Solid {
    low: Point,
    high: Point,
    round: bool,
}

impl Solid {
    /// A box of `width` by `depth` around `x` and `y`, between two heights.
    pub fn block([x, y]: [f32; 2], [width, depth]: [f32; 2], [bottom, top]: [f32; 2]) -> Self {
        Self {
            low: [x - width / 2.0, y - depth / 2.0, bottom],
            high: [x + width / 2.0, y + depth / 2.0, top],
            round: false,
        }
    }

    pub fn cylinder(centre: [f32; 2], size: [f32; 2], heights: [f32; 2]) -> Self {
        Self { round: true, ..Self::block(centre, size, heights) }
    }

    fn span(&self, ray: &Ray) -> RayInterval {
        let along = |axis: usize| RayInterval::between(ray, axis, self.low[axis], self.high[axis]);
        if !self.round {
            return along(0).and(along(1)).and(along(2));
        }
        // In units of the radii the outline is the unit circle.
        let radius = |axis: usize| (self.high[axis] - self.low[axis]) / 2.0;
        let [x, y] = [0, 1].map(|axis| (ray.from[axis] - self.low[axis]) / radius(axis) - 1.0);
        let [dx, dy] = [0, 1].map(|axis| ray.direction[axis] / radius(axis));
        let (a, b, c) = (dx * dx + dy * dy, x * dx + y * dy, x * x + y * y - 1.0);
        let discriminant = b * b - a * c;
        if discriminant < 0.0 {
            return RayInterval { enter: f32::INFINITY, leave: 0.0 };
        }
        RayInterval { enter: (-b - discriminant.sqrt()) / a, leave: (-b + discriminant.sqrt()) / a }.and(along(2))
    }
}

/// A piece of furniture or of wall, and the box around it.
#[derive(Clone, Debug)]
pub struct Object {
    /// The label of its points.
    pub class: Class,
    /// The middle of its box.
    pub centre: Point,
    /// The box's width, depth and height.
    pub size: Point,
    /// The box's turn about z, in radians.
    yaw: f32,
    sin_cos: (f32, f32),
    /// Around the box's middle, before the turn.
    parts: Vec<Solid>,
}

impl Object {
    /// `parts`, with the middle of their outline at x = y = 0.
    pub(super) fn new(class: Class, mut parts: Vec<Solid>) -> Self {
        let low: Point = [0, 1, 2].map(|axis| parts.iter().map(|part| part.low[axis]).fold(f32::MAX, f32::min));
        let high: Point = [0, 1, 2].map(|axis| parts.iter().map(|part| part.high[axis]).fold(f32::MIN, f32::max));
        let middle = [0, 1, 2].map(|axis| (low[axis] + high[axis]) / 2.0);
        for part in &mut parts {
            (part.low, part.high) = (minus(part.low, middle), minus(part.high, middle));
        }
        Self { class, centre: [0.0, 0.0, middle[2]], size: minus(high, low), yaw: 0.0, sin_cos: (0.0, 1.0), parts }
    }

    /// The box's turn about z, in radians.
    pub fn yaw(&self) -> f32 {
        self.yaw
    }

    /// Whether `point` lies in the box, or within `margin` of it.
    pub fn contains(&self, point: Point, margin: f32) -> bool {
        let local = self.unturn(minus(point, self.centre));
        (0..3).all(|axis| local[axis].abs() <= self.size[axis] / 2.0 + margin)
    }

    /// Turned by `angle` about x = y = 0.
    pub(super) fn turned(self, angle: f32) -> Self {
        let (sin, cos) = libm::sincosf(angle);
        let [x, y, z] = self.centre;
        let yaw = self.yaw + angle;
        Self { centre: [cos * x - sin * y, sin * x + cos * y, z], yaw, sin_cos: libm::sincosf(yaw), ..self }
    }

    pub(super) fn moved(self, [x, y]: [f32; 2]) -> Self {
        Self { centre: [self.centre[0] + x, self.centre[1] + y, self.centre[2]], ..self }
    }

    /// How far the box's middle lies from `point` along `direction`.
    pub(super) fn offset_from(&self, point: Point, direction: Point) -> f32 {
        dot(minus(self.centre, point), direction)
    }

    /// How far the box reaches from its middle along `direction`.
    pub(super) fn reach(&self, direction: Point) -> f32 {
        dot(self.unturn(direction).map(f32::abs), self.size) / 2.0
    }

    /// Where `ray` crosses the box.
    pub(super) fn span(&self, ray: &Ray) -> RayInterval {
        let half = self.size.map(|side| side / 2.0);
        Solid { low: half.map(|side| -side), high: half, round: false }.span(&self.localise(ray))
    }

    /// The distance along `ray` to the nearest part.
    pub(super) fn hit(&self, ray: &Ray) -> Option<f32> {
        self.span(ray).hit()?;
        let ray = self.localise(ray);
        self.parts.iter().filter_map(|part| part.span(&ray).hit()).reduce(f32::min)
    }

    fn localise(&self, ray: &Ray) -> Ray {
        Ray { from: self.unturn(minus(ray.from, self.centre)), direction: self.unturn(ray.direction) }
    }

    fn unturn(&self, [x, y, z]: Point) -> Point {
        let (sin, cos) = self.sin_cos;
        [cos * x + sin * y, cos * y - sin * x, z]
    }
}

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn dot(a: Point, b: Point) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
