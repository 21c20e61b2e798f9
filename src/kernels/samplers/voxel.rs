//! Grid-GCN's random voxel sampling: a random point from each of C random occupied voxels.
//!
//! Voxels are numbered in a random order, so the first C occupied ones are a random choice. GPEs share out the voxels and
//! each reads every point's voxel, which needs no lock.

use crate::Result;
use crate::kernels::bounds::Bounds;
use crate::kernels::chance::Shuffle;
use crate::kernels::geometry::LOAD_POINT;
use crate::kernels::{Job, Sample, Sampler};
use crate::program::legacy::{Array, Core, Device, Kernel, Parts, Probe, blocks};

pub struct Voxel {
    /// Voxels along each side of the bounding box.
    pub grid: u32,
}

impl Sampler for Voxel {
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample> {
        let (target, voxels) = (device.target(), self.grid.pow(3) as usize);
        let kernel = Voxelise {
            job,
            grid: self.grid,
            voxel_order: Shuffle::new(job.seed, 1, voxels),
            point_order: Shuffle::new(job.seed, 2, job.size()),
            boxes: device.parts("boxes", target.shares(target.gpes)),
            whole_box: device.array("boxes", 1),
            voxels: device.parts("voxels", target.shares(job.size())),
            tenants: device.parts("grid", target.shares(voxels)),
            lists: device.parts("occupied", target.shares(voxels).map(|voxels| 0..voxels.len().min(job.samples) + 1)),
            picks: device.array("picks", job.samples),
        };
        device.launch(&kernel)?;
        Ok(Sample::new(kernel.picks.into(), 0))
    }
}

const EMPTY: u32 = u32::MAX;

/// Every array of parts has one for each GPE.
struct Voxelise<'a> {
    job: Job<'a>,
    grid: u32,
    voxel_order: Shuffle,
    point_order: Shuffle,
    boxes: Parts<Bounds>,
    whole_box: Array<Bounds>,
    /// By point.
    voxels: Parts<u32>,
    /// By voxel: the point that stands for it.
    tenants: Parts<u32>,
    /// How many tenants a GPE's voxels have, up to C, and then those tenants.
    lists: Parts<u32>,
    picks: Array<u32>,
}

blocks! {
    NUMBER_VOXEL { IntMul(x) -> v; Int(v, y) -> v; IntMul(v) -> v; Int(v, z) -> pick }
    LOAD_WORD { Load -> word }
    LOAD_TENANT { Int(word) -> at; Int(at) -> at; Load(at) -> word }
    STORE_WORD { Int; Store(word) }
    IS_MINE { Int(word) -> offset; Branch(offset) }
    COMPARE { Branch(word, rank) }
    FIND_PART { Int * 6; IntMul * 2 }
    NEXT { Int -> i; Int; Branch(i) }
}

/// Between two steps, all cores meet.
const STEPS: usize = 5;

impl Kernel for Voxelise<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        self.bound_share(core).await;
        core.meet_all().await;
        if core.id() == 0 {
            self.join_boxes(core).await;
        }
        core.meet_all().await;
        self.locate_share(core).await;
        core.meet_all().await;
        self.choose_tenants(core).await;
        core.meet_all().await;
        if core.id() == 0 {
            let taken = self.take_tenants(core).await;
            self.top_up(core, taken).await;
            core.publish(&self.picks, self.picks.range()).await;
        }
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        for _ in 1..STEPS {
            core.meet_all().await;
        }
    }
}

impl Voxelise<'_> {
    async fn bound_share<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (points, boxes) = (self.job.points, self.boxes.part(core.id()));
        let mine = [points.reading(core.share(self.job.size()))];
        let bounds =
            core.stream(mine, &NEXT, Bounds::EMPTY, |core, bounds, i| bounds.with_point(core, points, i)).await;
        bounds.store(core, boxes, core.id());
        core.publish(boxes, boxes.range()).await;
    }

    async fn join_boxes<P: Probe>(&self, core: &mut Core<'_, P>) {
        let mut bounds = Bounds::EMPTY;
        for (gpe, boxes) in self.boxes.iter().enumerate() {
            core.acquire(boxes, boxes.range()).await;
            bounds = bounds.with_box(core, boxes, gpe);
            core.repeat(&NEXT, gpe + 1 < core.target().gpes);
        }
        bounds.store(core, &self.whole_box, 0);
        core.publish(&self.whole_box, 0..1).await;
    }

    async fn locate_share<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (points, voxels) = (self.job.points, self.voxels.part(core.id()));
        core.acquire(&self.whole_box, 0..1).await;
        let grid = Bounds::EMPTY.with_box(core, &self.whole_box, 0).grid(core, self.grid);
        core.stream([points.reading(voxels.range()), voxels.updating(voxels.range())], &NEXT, (), |core, (), i| {
            let point = core.load(&LOAD_POINT, points, i);
            let [x, y, z] = grid.locate(core, point);
            core.run(&NUMBER_VOXEL);
            let voxel = self.voxel_order.place(core, ((x * self.grid + y) * self.grid + z) as usize);
            core.store(&STORE_WORD, voxels, i, voxel as u32);
        })
        .await;
        core.publish(voxels, voxels.range()).await;
    }

    /// A voxel's tenant is its point of the lowest random rank.
    async fn choose_tenants<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (tenants, list) = (self.tenants.part(core.id()), self.lists.part(core.id()));
        let mine = tenants.range();
        core.stream([tenants.updating(mine.clone())], &NEXT, (), |core, (), voxel| {
            core.store(&STORE_WORD, tenants, voxel, EMPTY)
        })
        .await;
        for voxels in self.voxels.iter() {
            core.acquire(voxels, voxels.range()).await;
            core.stream([voxels.reading(voxels.range())], &NEXT, (), |core, (), i| {
                let voxel = core.load(&LOAD_WORD, voxels, i) as usize;
                if core.branch(&IS_MINE, mine.contains(&voxel)) {
                    let tenant = core.load(&LOAD_TENANT, tenants, voxel);
                    if core.branch(&COMPARE, tenant == EMPTY) || self.outranks(core, i, tenant as usize) {
                        core.store(&STORE_WORD, tenants, voxel, i as u32);
                    }
                }
            })
            .await;
        }
        let list_tenant = |core: &mut Core<'_, P>, count: usize, voxel| {
            let tenant = core.load(&LOAD_WORD, tenants, voxel);
            if core.branch(&COMPARE, tenant != EMPTY) && core.branch(&COMPARE, count < self.job.samples) {
                core.store(&STORE_WORD, list, count + 1, tenant);
                return count + 1;
            }
            count
        };
        let count = core.stream([tenants.reading(mine.clone())], &NEXT, 0, list_tenant).await;
        core.store(&STORE_WORD, list, 0, count as u32);
        core.publish(list, 0..count + 1).await;
        core.publish(tenants, mine).await;
    }

    fn outranks<P: Probe>(&self, core: &mut Core<'_, P>, point: usize, tenant: usize) -> bool {
        let [new, old] = [point, tenant].map(|n| self.point_order.rank(core, n));
        core.branch(&COMPARE, new < old)
    }

    /// Returns how many picks that gives.
    async fn take_tenants<P: Probe>(&self, core: &mut Core<'_, P>) -> usize {
        let mut taken = 0;
        for list in self.lists.iter() {
            core.acquire(list, 0..1).await;
            let count = (core.load(&LOAD_WORD, list, 0) as usize).min(self.job.samples - taken);
            core.acquire(list, 1..count + 1).await;
            core.for_each(0..count, &NEXT, |core, n| {
                let tenant = core.load(&LOAD_WORD, list, n + 1);
                core.store(&STORE_WORD, &self.picks, taken + n, tenant);
            })
            .await;
            taken += count;
            if !core.repeat(&NEXT, taken < self.job.samples) {
                break;
            }
        }
        taken
    }

    /// Where voxels run out, every tenant is taken, so any other point is still free.
    async fn top_up<P: Probe>(&self, core: &mut Core<'_, P>, mut taken: usize) {
        let mut drawn = 0;
        while core.repeat(&NEXT, taken < self.job.samples) {
            let point = self.point_order.place(core, drawn);
            core.run(&FIND_PART);
            let voxel = core.load(&LOAD_WORD, self.voxels.holding(point), point) as usize;
            core.run(&FIND_PART);
            let tenants = self.tenants.holding(voxel);
            core.acquire(tenants, voxel..voxel + 1).await;
            let tenant = core.load(&LOAD_TENANT, tenants, voxel);
            if core.branch(&COMPARE, tenant as usize != point) {
                core.store(&STORE_WORD, &self.picks, taken, point as u32);
                taken += 1;
            }
            drawn += 1;
            core.end_chunk().await;
        }
    }
}
