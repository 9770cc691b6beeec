//! Submits tasks, gathers their answers, and submits again what was lost.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use std::{fs, thread};

use foldhash::HashMap;

use super::files::{Answer, Order, Records};
use super::queue::{self, Listed, Place, Queue, UNSTARTED};
use super::{Cluster, pack};
use crate::limits::{Cause, Fault, Result, interrupted, memory};
use crate::plan::{Group, Plan, Sheet};
use crate::run::{Done, local::Sink};
use crate::store;

const ATTEMPTS: u8 = 3;
/// The pause between polls is a tenth of the time so far, within these bounds.
const PAUSE: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(30)];
/// How long `squeue` may fail, as while the controller restarts.
const OUTAGE: Duration = Duration::from_secs(600);
/// How many times more memory a cell gets after it has outgrown its task's.
const GROWTH: u64 = 4;
const LOG_LINES: usize = 20;

/// A cell that has no answer yet.
#[derive(Default)]
struct Owed {
    task: Option<Place>,
    losses: u8,
    /// The least memory to ask for.
    memory: u64,
    cost: f64,
}

struct Task {
    records: Records,
    cells: Vec<usize>,
    answers: usize,
    /// What it asked for. It is 0 for a task that an earlier run submitted.
    memory: u64,
    /// Whether the last poll missed it. Slurm shows a job as ended for a moment as it requeues it.
    missed: bool,
}

pub struct Coordinator<'a> {
    cluster: &'a Cluster,
    queue: Queue<'a>,
    plan: &'a Plan,
    sheet: &'a Sheet,
    groups: Vec<Group>,
    owed: HashMap<usize, Owed>,
    tasks: BTreeMap<Place, Task>,
    arrays: u32,
    array_size: usize,
    most_memory: u64,
    /// Whether `sbatch` has refused an array. A limit on queued jobs passes once the earlier ones are done.
    refused: bool,
    done: Vec<Done>,
}

impl<'a> Coordinator<'a> {
    pub fn new(cluster: &'a Cluster, queue: Queue<'a>, plan: &'a Plan, sheet: &'a Sheet, groups: Vec<Group>) -> Self {
        let owed = groups.iter().flat_map(|group| {
            let cost = group.cost() / group.cells.len() as f64;
            group.cells.iter().map(move |&cell| (cell, Owed { cost, ..Owed::default() }))
        });
        let enough = memory::whole_of(cluster.budget).min(1 << 60).next_multiple_of(1 << 20);
        Self {
            owed: owed.collect(),
            array_size: queue::array_size(),
            most_memory: enough.max(256 << 20).min(queue::largest_node().unwrap_or(u64::MAX)),
            cluster,
            queue,
            plan,
            sheet,
            groups,
            tasks: BTreeMap::new(),
            arrays: 0,
            refused: false,
            done: Vec::new(),
        }
    }

    pub fn run(mut self, sink: Sink<'_>) -> store::Result<()> {
        let (total, began) = (self.cost_left(), Instant::now());
        self.pick_up()?;
        let mut last_heard = began;
        while !self.owed.is_empty() && !interrupted() {
            self.submit().or_else(|refusal| if interrupted() { Ok(()) } else { Err(refusal) })?;
            pause((began.elapsed() / 10).clamp(PAUSE[0], PAUSE[1]));
            // The queue is read ahead of the files: a task that has left it has written all that it ever will.
            let listed = if interrupted() { Ok(HashMap::default()) } else { self.queue.list() };
            self.gather(listed.as_ref().ok());
            match listed {
                _ if interrupted() => {}
                Ok(listed) => {
                    last_heard = Instant::now();
                    self.retire(&listed);
                }
                Err(fault) if last_heard.elapsed() > OUTAGE => return Err(fault.into()),
                Err(_) => {}
            }
            sink(std::mem::take(&mut self.done), 1.0 - self.cost_left() / total)?;
        }
        sink(std::mem::take(&mut self.done), 1.0)?;
        if (interrupted() || self.tasks.values().any(|task| task.answers < task.cells.len()))
            && let Err(fault) = self.queue.cancel()
        {
            self.tell(format_args!("its jobs could not be cancelled: {fault}"));
        }
        Ok(())
    }

    fn cost_left(&self) -> f64 {
        self.owed.values().map(|owed| owed.cost).sum()
    }

    fn tell(&self, news: std::fmt::Arguments<'_>) {
        (self.cluster.notify)(&format!("{}: {news}", self.plan.outline.rung));
    }

    fn add(&mut self, place: Place, records: Records, orders: &[Order], memory: u64) {
        let cells: Vec<usize> = orders.iter().map(|order| order.cell).collect();
        for cell in &cells {
            self.owed.entry(*cell).and_modify(|owed| owed.task = Some(place));
        }
        self.tasks.insert(place, Task { records, cells, answers: 0, memory, missed: false });
    }

    /// Takes over the tasks of a run that was killed or interrupted.
    fn pick_up(&mut self) -> Result<()> {
        for place in self.queue.places()? {
            self.arrays = place.0 + 1;
            let mut records = Records::at(self.queue.file(place, "task"));
            if let Some(orders) = records.read::<Vec<Order>>() {
                self.add(place, records, &orders, 0);
            }
        }
        if !self.tasks.is_empty() {
            let listed = self.queue.list()?;
            let live = listed.values().filter(|task| task.is_live()).count();
            if live > 0 {
                self.tell(format_args!(
                    "picked up {} from an earlier run, with that run's `--sbatch` options",
                    tasks(live)
                ));
            }
            self.gather(None);
        }
        Ok(())
    }

    /// Submits the cells that are in no task.
    fn submit(&mut self) -> Result<()> {
        if (self.refused && !self.tasks.is_empty()) || self.owed.values().all(|owed| owed.task.is_some()) {
            return Ok(());
        }
        let is_unsent = |cell: &usize| self.owed.get(cell).is_some_and(|owed| owed.task.is_none());
        let unsent = |group: &Group| Group { cells: group.cells.iter().copied().filter(is_unsent).collect(), ..*group };
        let groups: Vec<Group> = self.groups.iter().map(unsent).filter(|group| !group.cells.is_empty()).collect();
        let count = self.cluster.tasks.unwrap_or_else(|| pack::task_count(&groups));
        let mut by_memory = BTreeMap::<u64, Vec<Vec<usize>>>::new();
        for task in pack::pack(groups, count) {
            let cells: Vec<usize> = task.iter().flat_map(|group| group.cells.iter().copied()).collect();
            let memory = cells.iter().map(|cell| self.owed[cell].memory).fold(pack::memory(self.plan, &task), u64::max);
            by_memory.entry(memory.min(self.most_memory)).or_default().push(cells);
        }
        let (before, size) = (self.tasks.len(), self.array_size);
        let arrays =
            by_memory.iter().rev().flat_map(|(&memory, tasks)| tasks.chunks(size).map(move |array| (array, memory)));
        let outcome =
            arrays.take_while(|_| !interrupted()).try_for_each(|(array, memory)| self.submit_array(array, memory));
        if self.tasks.len() > before {
            self.tell(format_args!("submitted {} to Slurm", tasks(self.tasks.len() - before)));
        }
        self.refused = outcome.is_err();
        match outcome {
            Err(refusal) if !self.tasks.is_empty() => {
                self.tell(format_args!("the other tasks wait until these are done, since {refusal}"));
                Ok(())
            }
            other => other,
        }
    }

    fn submit_array(&mut self, tasks: &[Vec<usize>], memory: u64) -> Result<()> {
        let (array, mut written) = (self.arrays, Vec::new());
        self.arrays += 1;
        for (index, cells) in (0..).zip(tasks) {
            let orders: Vec<Order> = cells.iter().map(|&cell| Order::new(self.plan, self.sheet, cell)).collect();
            let mut records = Records::at(self.queue.file((array, index), "task"));
            records.write(&orders)?;
            written.push(((array, index), records, orders));
        }
        self.queue.submit(&self.cluster.program, array, tasks.len(), memory)?;
        written.into_iter().for_each(|(place, records, orders)| self.add(place, records, &orders, memory));
        Ok(())
    }

    /// Reads the new answers of the tasks that may have started.
    fn gather(&mut self, listed: Option<&HashMap<Place, Listed>>) {
        let may_grow = !self.queue.memory_is_given();
        for (place, task) in &mut self.tasks {
            if listed.and_then(|listed| listed.get(place)).is_some_and(|listed| listed.state == "PENDING") {
                continue;
            }
            for answer in std::iter::from_fn(|| task.records.read::<Vec<Answer>>()).flatten() {
                task.answers += 1;
                let mut done = Done::from(answer);
                let Some(owed) = self.owed.get_mut(&done.cell) else { continue };
                // An earlier run may have had more in its cache, or less.
                done.values.retain(|(entry, _)| self.sheet.0[*entry][done.cell].is_none());
                if done.met(Cause::Memory) && may_grow && task.memory < self.most_memory {
                    owed.task.take_if(|holder| holder == place);
                    owed.memory = owed.memory.max(task.memory.saturating_mul(GROWTH));
                } else if done.values.len() == self.sheet.missing(done.cell).count() {
                    self.owed.remove(&done.cell);
                    self.done.push(done);
                }
            }
        }
    }

    /// Forgets the tasks that have left the queue. The cells that they still owed go back, or fail.
    fn retire(&mut self, listed: &HashMap<Place, Listed>) {
        let has_left = |place: &Place, task: &mut Task| {
            let missed = !listed.get(place).is_some_and(Listed::is_live);
            std::mem::replace(&mut task.missed, missed) && missed
        };
        let mut logs = Vec::new();
        for (place, task) in self.tasks.extract_if(.., has_left).collect::<Vec<_>>() {
            let mut was_lost = false;
            for cell in task.cells {
                let Some(owed) = self.owed.get_mut(&cell).filter(|owed| owed.task == Some(place)) else { continue };
                owed.task = None;
                if task.memory > 0 {
                    was_lost = true;
                    // A task that answered some cells was cut short, and may never have started on this one.
                    owed.losses += u8::from(task.answers == 0);
                }
                if listed.get(&place).is_some_and(|listed| listed.state == "OUT_OF_MEMORY") {
                    owed.memory = task.memory.saturating_mul(GROWTH);
                }
                if owed.losses == ATTEMPTS {
                    self.owed.remove(&cell);
                    let fault = Fault::invalid(format!("its Slurm task was lost {ATTEMPTS} times"));
                    self.done.push(Done::failed(self.sheet, cell, &fault));
                }
            }
            logs.extend(
                was_lost.then(|| self.obituary(place, listed.get(&place).or(listed.get(&(place.0, UNSTARTED))))),
            );
        }
        // A fault of the whole cluster would otherwise print the same log for every task.
        logs.iter().take(3).for_each(|log| self.tell(format_args!("{log}")));
        if logs.len() > 3 {
            self.tell(format_args!("{} lost in all", tasks(logs.len())));
        }
    }

    fn obituary(&self, place: Place, listed: Option<&Listed>) -> String {
        let task = listed.map_or("a task".into(), |task| format!("task {}_{} ({})", task.job, place.1, task.state));
        let log = fs::read(self.queue.file(place, "log")).map(|log| String::from_utf8_lossy(&log).into_owned());
        let log = match &log.as_deref().map(|log| log.lines().collect::<Vec<_>>()) {
            Err(_) if listed.is_some_and(|task| task.state == "CANCELLED") => "it had not started".into(),
            Err(_) => "it left no log, so it never started or its node cannot see the cache's folder".into(),
            Ok(lines) => format!("its log ends:\n  {}", lines[lines.len().saturating_sub(LOG_LINES)..].join("\n  ")),
        };
        format!("{task} ended without all its answers; {log}")
    }
}

fn tasks(count: usize) -> String {
    format!("{count} task{}", if count == 1 { "" } else { "s" })
}

/// Sleeps, but not through Ctrl-C.
fn pause(time: Duration) {
    let began = Instant::now();
    while began.elapsed() < time && !interrupted() {
        thread::sleep(Duration::from_millis(50));
    }
}
