//! A safe wrapper for the objects of UI Automation.
//!
//! They are made in COM's multithreaded apartment, to which every thread belongs that has not
//! joined another. Each call that reaches an app runs on a thread of its own, which is left behind
//! if the app hangs.

use std::sync::LazyLock;
use std::time::Duration;

use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance, CoIncrementMTAUsage};
use windows::Win32::System::Variant::{VARIANT, VariantToInt32Array};
use windows::Win32::UI::Accessibility::{
    CUIAutomation8, IUIAutomation2, IUIAutomationCacheRequest, IUIAutomationElement, TreeScope,
    TreeScope_Children, TreeScope_Element, UIA_AutomationIdPropertyId, UIA_ControlTypePropertyId,
    UIA_E_ELEMENTNOTAVAILABLE, UIA_E_TIMEOUT, UIA_ExpandCollapseExpandCollapseStatePropertyId,
    UIA_HasKeyboardFocusPropertyId, UIA_IsEnabledPropertyId, UIA_IsKeyboardFocusablePropertyId,
    UIA_IsOffscreenPropertyId, UIA_IsPasswordPropertyId,
    UIA_IsRangeValuePatternAvailablePropertyId, UIA_IsScrollPatternAvailablePropertyId,
    UIA_IsTextPatternAvailablePropertyId, UIA_IsTogglePatternAvailablePropertyId,
    UIA_IsValuePatternAvailablePropertyId, UIA_NamePropertyId, UIA_NativeWindowHandlePropertyId,
    UIA_OrientationPropertyId, UIA_PATTERN_ID, UIA_PROPERTY_ID, UIA_ProcessIdPropertyId,
    UIA_RangeValueValuePropertyId, UIA_RuntimeIdPropertyId, UIA_SelectionItemIsSelectedPropertyId,
    UIA_ToggleToggleStatePropertyId, UIA_ValueIsReadOnlyPropertyId, UIA_ValueValuePropertyId,
};
use windows::core::{BSTR, Interface};

use super::hwnd::{Hwnd, Scale};
use crate::backend::shared::{hung, waiting};
use crate::error::Result;
use crate::gate::Permit;

const QUERY_TIMEOUT: Duration = Duration::from_secs(5);
/// It is short, since an action that opens a dialog may not return until the dialog closes.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(1);

/// The properties that are fetched together with each element.
const CACHED: [UIA_PROPERTY_ID; 23] = [
    UIA_RuntimeIdPropertyId,
    UIA_ProcessIdPropertyId,
    UIA_NativeWindowHandlePropertyId,
    UIA_ControlTypePropertyId,
    UIA_NamePropertyId,
    UIA_AutomationIdPropertyId,
    UIA_IsPasswordPropertyId,
    UIA_IsEnabledPropertyId,
    UIA_IsOffscreenPropertyId,
    UIA_HasKeyboardFocusPropertyId,
    UIA_IsKeyboardFocusablePropertyId,
    UIA_OrientationPropertyId,
    UIA_IsValuePatternAvailablePropertyId,
    UIA_ValueValuePropertyId,
    UIA_ValueIsReadOnlyPropertyId,
    UIA_IsRangeValuePatternAvailablePropertyId,
    UIA_RangeValueValuePropertyId,
    UIA_IsTogglePatternAvailablePropertyId,
    UIA_ToggleToggleStatePropertyId,
    UIA_SelectionItemIsSelectedPropertyId,
    UIA_ExpandCollapseExpandCollapseStatePropertyId,
    UIA_IsScrollPatternAvailablePropertyId,
    UIA_IsTextPatternAvailablePropertyId,
];

/// One of UI Automation's objects, or what a call on one gave, which any thread may use.
#[derive(Clone)]
pub struct FreeThreaded<T>(T);

// SAFETY: An object of the multithreaded apartment may be called from any of its threads, also at
// once. Only this module and its callers' closures put anything in here, and they run on such
// threads.
unsafe impl<T> Send for FreeThreaded<T> {}
// SAFETY: As above.
unsafe impl<T> Sync for FreeThreaded<T> {}

/// An element of UI Automation.
pub type Ui = FreeThreaded<IUIAutomationElement>;
type ComResult<T> = windows::core::Result<T>;

static AUTOMATION: LazyLock<FreeThreaded<ComResult<IUIAutomation2>>> =
    LazyLock::new(|| FreeThreaded(create_automation()));

/// The root object of UI Automation, which is made at its first use.
pub fn automation() -> ComResult<&'static IUIAutomation2> {
    AUTOMATION.0.as_ref().map_err(Clone::clone)
}

fn create_automation() -> ComResult<IUIAutomation2> {
    // SAFETY: The first call keeps the apartment alive for good. The others take only numbers.
    unsafe {
        CoIncrementMTAUsage()?;
        let automation: IUIAutomation2 =
            CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER)?;
        automation.SetTransactionTimeout(QUERY_TIMEOUT.as_millis() as u32)?;
        // Or else most actions would take the user's focus.
        automation.SetAutoSetFocus(false)?;
        Ok(automation)
    }
}

impl<T: Clone + 'static> FreeThreaded<T> {
    /// Makes a call that changes nothing. Returns `None` if the element is gone or has no answer.
    pub fn query<A: 'static>(
        &self,
        permit: &Permit,
        call: impl FnOnce(&T) -> ComResult<A> + Send + 'static,
    ) -> Result<Option<FreeThreaded<A>>> {
        permit.check()?;
        match self.call_on_thread(permit, QUERY_TIMEOUT, call)? {
            Some(Ok(answer)) => Ok(Some(FreeThreaded(answer))),
            Some(Err(error)) if error.code().0 as u32 == UIA_E_TIMEOUT => Err(hung()),
            Some(Err(_)) => Ok(None),
            None => Err(hung()),
        }
    }

    /// Makes a call that changes the app, if the permit still allows that. Returns whether it was
    /// done.
    ///
    /// A call without an answer may have been carried out, so it counts as done and is never
    /// repeated.
    pub fn command(
        &self,
        permit: &Permit,
        call: impl FnOnce(&T) -> ComResult<()> + Send + 'static,
    ) -> Result<bool> {
        permit.check_control()?;
        let Some(Err(error)) = self.call_on_thread(permit, COMMAND_TIMEOUT, call)? else {
            return Ok(true);
        };
        // Qt answers "not available" for an action that it has carried out.
        let code = error.code().0 as u32;
        Ok(code == UIA_E_TIMEOUT || code == UIA_E_ELEMENTNOTAVAILABLE)
    }

    /// Returns `None` if the call does not return in time.
    fn call_on_thread<A: 'static>(
        &self,
        permit: &Permit,
        timeout: Duration,
        call: impl FnOnce(&T) -> ComResult<A> + Send + 'static,
    ) -> Result<Option<ComResult<A>>> {
        let object = self.clone();
        let work = move || {
            let _scale = Scale::real_pixels();
            // The closure must capture the whole wrapper, since its field alone is not `Send`.
            let wrapper = object;
            FreeThreaded(call(&wrapper.0))
        };
        Ok(waiting::apart(permit, timeout, work)?.map(FreeThreaded::into_inner))
    }
}

impl<T> FreeThreaded<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

/// A request for the [`CACHED`] properties of all elements in `scope`.
fn cache_request(scope: TreeScope) -> ComResult<IUIAutomationCacheRequest> {
    // SAFETY: These take only numbers and live objects.
    unsafe {
        let request = automation()?.CreateCacheRequest()?;
        for property in CACHED {
            request.AddProperty(property)?;
        }
        // The usual view leaves out elements of Qt and AccessKit.
        request.SetTreeFilter(&automation()?.RawViewCondition()?)?;
        request.SetTreeScope(scope)?;
        Ok(request)
    }
}

/// These ask the app.
impl Ui {
    /// A window's element with its properties, and with all that it holds if the scope says so.
    pub fn of_window(permit: &Permit, window: Hwnd, scope: TreeScope) -> Result<Option<Self>> {
        let Ok(automation) = automation().map(FreeThreaded) else {
            return Ok(None);
        };
        // SAFETY: It takes a handle, which the system checks, and a live object.
        automation.query(permit, move |automation| unsafe {
            automation.ElementFromHandleBuildCache(window.raw(), &cache_request(scope)?)
        })
    }

    /// The same element, fetched anew together with its children.
    pub fn with_children(&self, permit: &Permit) -> Result<Option<Self>> {
        let scope = TreeScope(TreeScope_Element.0 | TreeScope_Children.0);
        // SAFETY: Both objects are alive.
        self.query(permit, move |element| unsafe {
            element.BuildUpdatedCache(&cache_request(scope)?)
        })
    }

    /// The element's interface for one kind of action, if it offers that.
    pub fn pattern<P: Interface + 'static>(
        &self,
        permit: &Permit,
        id: UIA_PATTERN_ID,
    ) -> Result<Option<FreeThreaded<P>>> {
        // SAFETY: The element is alive. If it lacks the pattern, or that is not a `P`, the call
        // fails.
        self.query(permit, move |element| unsafe {
            element.GetCurrentPatternAs(id)
        })
    }
}

/// These read only what was fetched with the element.
impl Ui {
    pub fn children(&self) -> Vec<Self> {
        // SAFETY: The objects are alive, and each index is below the length. With no children, the
        // first call fails.
        unsafe {
            let Ok(children) = self.0.GetCachedChildren() else {
                return Vec::new();
            };
            (0..children.Length().unwrap_or(0))
                .filter_map(|index| children.GetElement(index).ok())
                .map(FreeThreaded)
                .collect()
        }
    }

    fn cached(&self, property: UIA_PROPERTY_ID) -> Option<VARIANT> {
        // SAFETY: The element is alive, and the variant frees what it holds.
        unsafe { self.0.GetCachedPropertyValue(property) }.ok()
    }

    /// A property's value, if it has one that can be a `V`.
    pub fn get<V: for<'a> TryFrom<&'a VARIANT>>(&self, property: UIA_PROPERTY_ID) -> Option<V> {
        V::try_from(&self.cached(property)?).ok()
    }

    /// Whether a property is there and true.
    pub fn is(&self, property: UIA_PROPERTY_ID) -> bool {
        self.get(property) == Some(true)
    }

    /// A property's text, which is empty if it has none.
    pub fn text(&self, property: UIA_PROPERTY_ID) -> String {
        self.get::<BSTR>(property)
            .map(|text| String::from_utf16_lossy(&text))
            .unwrap_or_default()
    }

    pub fn pid(&self) -> Option<u32> {
        self.get::<i32>(UIA_ProcessIdPropertyId)
            .map(|pid| pid as u32)
    }

    /// The numbers that tell this element from all others, as text.
    pub fn runtime_id(&self) -> Option<String> {
        let id = self.cached(UIA_RuntimeIdPropertyId)?;
        let mut buffer = [0; 32];
        let mut count = 0;
        // SAFETY: The buffer's length goes with it.
        unsafe { VariantToInt32Array(&id, &mut buffer, &mut count) }.ok()?;
        let numbers = buffer.get(..count as usize)?;
        if numbers.is_empty() {
            return None;
        }
        Some(format!("{numbers:?}"))
    }
}
