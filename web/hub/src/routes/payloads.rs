use terret_hub::{HubError, values};
use terret_model::hub::{Holdings, Turns};
use terret_model::{Delivery, Holding, Invalid, Problem, Receipt, check_ids};

use crate::Result;
use crate::api::{Nothing, Visit};

pub(super) fn holdings(visit: &mut Visit, turns: Turns) -> Result<Holdings> {
    check_ids("turnKeys", &turns.turn_keys)?;
    Ok(Holdings { holdings: visit.hub.holdings(&turns.turn_keys)? })
}

pub(super) fn accept(visit: &mut Visit, delivery: Delivery) -> Result<Receipt> {
    match delivery.replaces {
        Some(_) => Err(Invalid::from(Problem::new("replaces", "is only for /v1/payloads/force")).into()),
        None => store(visit, delivery),
    }
}

pub(super) fn force(visit: &mut Visit, delivery: Delivery) -> Result<Receipt> {
    match delivery.replaces {
        None => Err(Invalid::from(Problem::new("replaces", "must name the receipts that are to go")).into()),
        Some(_) => store(visit, delivery),
    }
}

fn store(visit: &Visit, mut delivery: Delivery) -> Result<Receipt> {
    delivery.check_envelope()?;
    if let Some(harness) = &visit.caller.harness {
        let replaced = delivery.replaces.as_ref().map_or(&[][..], |replaces| &replaces.receipts);
        let sql = "SELECT count(*) FROM receipts WHERE owner = ?1 AND id IN (SELECT value FROM json_each(?2)) AND coalesce(harness, '') != ?3";
        let is_others = *harness != delivery.payload.harness
            || (!replaced.is_empty()
                && visit.hub.sql().int(sql, values![&visit.caller.owner, replaced, harness])? > 0);
        if is_others {
            return Err(HubError::refused("forbidden", format!("this key is only for {harness}")));
        }
    }
    delivery.project = delivery.project.map(|project| visit.projects().ensure(&project)).transpose()?;
    visit.hub.accept(&delivery, visit.now)
}

pub(super) fn receipt(visit: &mut Visit, _: Nothing) -> Result<Holding> {
    let sql = "SELECT id FROM receipts WHERE owner = ?1 AND id = ?2";
    let found =
        visit.hub.holdings_of(&visit.hub.sql().texts(sql, values![&visit.caller.owner, &visit.id])?)?.pop();
    found.ok_or_else(|| HubError::refused("no_receipt", "there is no such receipt"))
}
