//! UI Automation's objects. They are made in the multithreaded apartment, to which every thread belongs that has not
//! joined another, and each call that reaches an app runs on a thread that can be left behind.

use std::sync::LazyLock;
use std::time::Duration;

use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance, CoIncrementMTAUsage};
use windows::Win32::System::Variant::{VARIANT, VariantToInt32Array};
use windows::Win32::UI::Accessibility::*;
use windows::core::{BSTR, Interface};

use super::hwnd::{Hwnd, Scale};
use crate::backend::shared::{hung, waiting};
use crate::error::Result;
use crate::gate::Permit;

const ANSWER_LIMIT: Duration = Duration::from_secs(5);
/// An action that opens a dialog may not return until the dialog closes.
const ACTION_PATIENCE: Duration = Duration::from_secs(1);
/// Qt answers this for an action that it has carried out.
const NOT_AVAILABLE: u32 = UIA_E_ELEMENTNOTAVAILABLE;

#[rustfmt::skip]
const CACHED: [UIA_PROPERTY_ID; 23] = [
    UIA_RuntimeIdPropertyId, UIA_ProcessIdPropertyId, UIA_NativeWindowHandlePropertyId, UIA_ControlTypePropertyId,
    UIA_NamePropertyId, UIA_AutomationIdPropertyId, UIA_IsPasswordPropertyId, UIA_IsEnabledPropertyId,
    UIA_IsOffscreenPropertyId, UIA_HasKeyboardFocusPropertyId, UIA_IsKeyboardFocusablePropertyId,
    UIA_OrientationPropertyId, UIA_IsValuePatternAvailablePropertyId, UIA_ValueValuePropertyId,
    UIA_ValueIsReadOnlyPropertyId, UIA_IsRangeValuePatternAvailablePropertyId, UIA_RangeValueValuePropertyId,
    UIA_IsTogglePatternAvailablePropertyId, UIA_ToggleToggleStatePropertyId, UIA_SelectionItemIsSelectedPropertyId,
    UIA_ExpandCollapseExpandCollapseStatePropertyId, UIA_IsScrollPatternAvailablePropertyId,
    UIA_IsTextPatternAvailablePropertyId,
];

/// One of UI Automation's objects, or what a call on one gave.
#[derive(Clone)]
pub struct Free<T>(T);

// SAFETY: An object of the multithreaded apartment may be called from any of its threads, also at once. Only this
// module and its callers' closures put anything in here, and they run on such threads.
unsafe impl<T> Send for Free<T> {}
// SAFETY: As above.
unsafe impl<T> Sync for Free<T> {}

pub type Ui = Free<IUIAutomationElement>;
type Answer<T> = windows::core::Result<T>;

static AUTOMATION: LazyLock<Free<Answer<IUIAutomation2>>> = LazyLock::new(|| {
    // SAFETY: The first call keeps the apartment alive for good. The others take only numbers.
    let make = || unsafe {
        CoIncrementMTAUsage()?;
        let automation: IUIAutomation2 =
            CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER)?;
        automation.SetTransactionTimeout(ANSWER_LIMIT.as_millis() as u32)?;
        // Or else most actions would take the user's focus.
        automation.SetAutoSetFocus(false)?;
        Ok(automation)
    };
    Free(make())
});

pub fn automation() -> Answer<&'static IUIAutomation2> {
    AUTOMATION.0.as_ref().map_err(Clone::clone)
}

impl<T: Clone + 'static> Free<T> {
    /// `None` if the element is gone or has no answer.
    pub fn ask<A: 'static>(
        &self,
        permit: &Permit,
        call: impl FnOnce(&T) -> Answer<A> + Send + 'static,
    ) -> Result<Option<Free<A>>> {
        permit.check()?;
        match self.call(permit, ANSWER_LIMIT, call)?.ok_or_else(hung)? {
            Err(error) if error.code().0 as u32 == UIA_E_TIMEOUT => Err(hung()),
            answer => Ok(answer.ok().map(Free)),
        }
    }

    /// An order without an answer may have been carried out, so it counts as done and is never repeated.
    pub fn order(
        &self,
        permit: &Permit,
        call: impl FnOnce(&T) -> Answer<()> + Send + 'static,
    ) -> Result<bool> {
        permit.check_control()?;
        let failure = self
            .call(permit, ACTION_PATIENCE, call)?
            .and_then(Answer::err);
        Ok(failure
            .is_none_or(|error| matches!(error.code().0 as u32, UIA_E_TIMEOUT | NOT_AVAILABLE)))
    }

    fn call<A: 'static>(
        &self,
        permit: &Permit,
        time: Duration,
        call: impl FnOnce(&T) -> Answer<A> + Send + 'static,
    ) -> Result<Option<Answer<A>>> {
        let object = self.clone();
        let work = move || {
            let (_scale, object) = (Scale::real_pixels(), object);
            Free(call(&object.0))
        };
        Ok(waiting::apart(permit, time, work)?.map(Free::into_inner))
    }
}

impl<T> Free<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

fn request(scope: TreeScope) -> Answer<IUIAutomationCacheRequest> {
    // SAFETY: These take only numbers and live objects.
    unsafe {
        let request = automation()?.CreateCacheRequest()?;
        CACHED
            .into_iter()
            .try_for_each(|property| request.AddProperty(property))?;
        // The usual view leaves out elements of Qt and AccessKit.
        request.SetTreeFilter(&automation()?.RawViewCondition()?)?;
        request.SetTreeScope(scope)?;
        Ok(request)
    }
}

impl Ui {
    /// With its properties, and with all that it holds if the scope says so.
    pub fn of_window(permit: &Permit, window: Hwnd, scope: TreeScope) -> Result<Option<Self>> {
        let Ok(automation) = automation().map(Free) else {
            return Ok(None);
        };
        // SAFETY: It takes a handle, which the system checks, and a live object.
        automation.ask(permit, move |it| unsafe {
            it.ElementFromHandleBuildCache(window.raw(), &request(scope)?)
        })
    }

    pub fn with_children(&self, permit: &Permit) -> Result<Option<Self>> {
        let scope = TreeScope(TreeScope_Element.0 | TreeScope_Children.0);
        // SAFETY: Both objects are alive.
        self.ask(permit, move |element| unsafe {
            element.BuildUpdatedCache(&request(scope)?)
        })
    }

    pub fn pattern<P: Interface + 'static>(
        &self,
        permit: &Permit,
        id: UIA_PATTERN_ID,
    ) -> Result<Option<Free<P>>> {
        // SAFETY: The element is alive. If it lacks the pattern, or that is not a `P`, the call fails.
        self.ask(permit, move |element| unsafe {
            element.GetCurrentPatternAs(id)
        })
    }

    /// From the cache, as are all that follow.
    pub fn children(&self) -> Vec<Self> {
        // SAFETY: The objects are alive, and each index is below the length. With no children, the first call fails.
        unsafe {
            let Ok(children) = self.0.GetCachedChildren() else {
                return Vec::new();
            };
            (0..children.Length().unwrap_or(0))
                .filter_map(|index| children.GetElement(index).ok())
                .map(Free)
                .collect()
        }
    }

    fn cached(&self, property: UIA_PROPERTY_ID) -> Option<VARIANT> {
        // SAFETY: The element is alive, and the variant frees what it holds.
        unsafe { self.0.GetCachedPropertyValue(property) }.ok()
    }

    pub fn get<V: for<'a> TryFrom<&'a VARIANT>>(&self, property: UIA_PROPERTY_ID) -> Option<V> {
        V::try_from(&self.cached(property)?).ok()
    }

    pub fn is(&self, property: UIA_PROPERTY_ID) -> bool {
        self.get(property) == Some(true)
    }

    pub fn text(&self, property: UIA_PROPERTY_ID) -> String {
        self.get::<BSTR>(property)
            .map(|text| String::from_utf16_lossy(&text))
            .unwrap_or_default()
    }

    pub fn runtime_id(&self) -> Option<String> {
        let (id, mut numbers, mut count) = (self.cached(UIA_RuntimeIdPropertyId)?, [0; 32], 0);
        // SAFETY: The buffer's length goes with it.
        unsafe { VariantToInt32Array(&id, &mut numbers, &mut count) }.ok()?;
        numbers
            .get(..count as usize)
            .filter(|numbers| !numbers.is_empty())
            .map(|numbers| format!("{numbers:?}"))
    }
}
